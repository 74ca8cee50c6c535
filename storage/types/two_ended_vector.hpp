#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace mayfly {

// An array with room at both ends. It does a std::deque's job in memory that follows its size,
// where that takes over 500 bytes for a single item. Any change invalidates all references.
template <class Item>
  requires std::is_trivially_copyable_v<Item>
class TwoEndedVector {
 public:
  size_t size() const { return end_ - begin_; }
  bool empty() const { return begin_ == end_; }

  Item* begin() const { return begin_; }
  Item* end() const { return end_; }
  Item& operator[](size_t index) const { return begin_[index]; }
  Item& front() const { return *begin_; }
  Item& back() const { return end_[-1]; }

  void push_front(Item item) {
    if (begin_ == room_.get()) reallocate(1, 0);
    *--begin_ = item;
  }
  void push_back(Item item) {
    if (end_ == room_.get() + capacity_) reallocate(0, 1);
    *end_++ = item;
  }
  void pop_front() { erase(0, 1); }
  void pop_back() { erase(size() - 1, size()); }

  // These two move the items on whichever side has fewer.
  void insert(size_t index, Item item) {
    if (index < size() / 2) {
      push_front(item);
      std::rotate(begin_, begin_ + 1, begin_ + index + 1);
    } else {
      push_back(item);
      std::rotate(begin_ + index, end_ - 1, end_);
    }
  }
  void erase(size_t first, size_t past_last) {
    if (first == past_last) return;
    if (first < size() - past_last) {
      begin_ = std::copy_backward(begin_, begin_ + first, begin_ + past_last);
    } else {
      end_ = std::copy(begin_ + past_last, end_, begin_ + first);
    }
    if (capacity_ > 4 * (size() + 1)) reallocate(0, 0);
  }

 private:
  // Leaves room for half as many again at each end, beyond what is asked for.
  void reallocate(size_t in_front, size_t behind) {
    const size_t spare = size() / 2;
    const size_t capacity = in_front + spare + size() + spare + behind;
    auto room = std::make_unique_for_overwrite<Item[]>(capacity);
    Item* const first = room.get() + in_front + spare;
    end_ = std::copy(begin_, end_, first);
    begin_ = first;
    room_ = std::move(room);
    capacity_ = capacity;
  }

  std::unique_ptr<Item[]> room_;
  size_t capacity_ = 0;
  Item* begin_ = nullptr;
  Item* end_ = nullptr;
};

}  // namespace mayfly
