// An ordered set of small records, for the pending entries of a consumer group.
//
// Records lie by value in sorted blocks, and a search tree holds the blocks, each under a key that
// is at most that of its first record. Most records arrive at the end and leave from the front, so
// both ends are reached without a search, and a full last block is followed by a new one rather
// than split. The only block stays when it empties: a consumer that keeps up allocates nothing.
#pragma once

#include <algorithm>
#include <iterator>
#include <map>
#include <vector>

namespace mayfly {

// A Record has key(), which is unique. Inserting and erasing invalidate pointers and iterators.
template <class Record>
class StreamIndex {
  using Key = decltype(std::declval<Record>().key());
  using Block = std::vector<Record>;
  using Blocks = std::map<Key, Block>;

 public:
  class Iterator {
   public:
    const Record& operator*() const { return block_->second[index_]; }
    const Record* operator->() const { return &**this; }
    Iterator& operator++() { return *this = Iterator(block_, index_ + 1); }
    bool operator==(const Iterator&) const = default;

   private:
    friend class StreamIndex;

    explicit Iterator(typename Blocks::const_iterator block) : block_(block) {}

    // The end of a block stands for the start of the next.
    Iterator(typename Blocks::const_iterator block, size_t index) : block_(block), index_(index) {
      if (index == block->second.size()) *this = Iterator(std::next(block));
    }

    typename Blocks::const_iterator block_;
    size_t index_ = 0;
  };

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  Iterator begin() const { return empty() ? end() : Iterator(blocks_.begin()); }
  Iterator end() const { return Iterator(blocks_.end()); }

  // Needs !empty().
  const Record& back() const { return blocks_.rbegin()->second.back(); }

  Iterator lower_bound(Key key) const {
    if (empty()) return end();
    const auto block = block_for(blocks_, key);
    return Iterator(block, place_in(block->second, key) - block->second.begin());
  }

  // Null if there is none. The caller leaves the record's key as it is.
  Record* find(Key key) { return find_in(*this, key); }
  const Record* find(Key key) const { return find_in(*this, key); }

  // Needs a key that is new.
  void insert(const Record& record) {
    const Key key = record.key();
    if (blocks_.empty()) blocks_.try_emplace(key);
    const bool is_last = empty() || back().key() < key;
    ++size_;
    if (is_last && !(key < blocks_.rbegin()->first)) return append(record);

    auto block = block_for(blocks_, key);
    if (key < block->first) block = rekey(block, key);
    if (block->second.size() == kBlockRecords) {
      split(block);
      block = block_for(blocks_, key);
    }
    block->second.insert(place_in(block->second, key), record);
  }

  // Needs a key that is present.
  void erase(Key key) {
    const auto block = block_for(blocks_, key);
    Block& records = block->second;
    records.erase(place_in(records, key));
    --size_;
    if (records.empty() && !empty()) {
      blocks_.erase(block);
    } else if (records.capacity() > kBlockRecords / 2 && records.size() < kBlockRecords / 8) {
      records.shrink_to_fit();
    }
  }

  // As in Box.
  bool release_some() {
    for (size_t step = 0; step < kBlocksPerStep && !blocks_.empty(); ++step) {
      blocks_.erase(blocks_.begin());
    }
    return blocks_.empty();
  }

 private:
  static constexpr size_t kBlockRecords = 32;
  static constexpr size_t kBlocksPerStep = 128;

  // Needs a block.
  static auto block_for(auto& blocks, Key key) {
    const auto first = blocks.begin();
    if (blocks.size() == 1 || key <= first->second.back().key()) return first;
    return std::prev(blocks.upper_bound(key));
  }

  static auto place_in(auto& records, Key key) {
    if (records.empty() || key <= records.front().key()) return records.begin();
    return std::ranges::lower_bound(records, key, {}, &Record::key);
  }

  static auto find_in(auto& self, Key key) -> decltype(self.blocks_.begin()->second.data()) {
    if (self.empty() || self.back().key() < key) return nullptr;
    auto& records = block_for(self.blocks_, key)->second;
    const auto place = place_in(records, key);
    return place != records.end() && place->key() == key ? &*place : nullptr;
  }

  void append(const Record& record) {
    Block* last = &blocks_.rbegin()->second;
    if (last->size() == kBlockRecords) {
      last = &blocks_.try_emplace(blocks_.end(), record.key())->second;
      last->reserve(kBlockRecords);
    }
    last->push_back(record);
  }

  auto rekey(typename Blocks::iterator block, Key key) {
    auto node = blocks_.extract(block);
    node.key() = key;
    return blocks_.insert(std::move(node)).position;
  }

  void split(typename Blocks::iterator block) {
    Block& records = block->second;
    const auto middle = records.begin() + kBlockRecords / 2;
    blocks_.try_emplace(std::next(block), middle->key(), middle, records.end());
    records.erase(middle, records.end());
  }

  Blocks blocks_;  // None is empty, unless it is the only one.
  size_t size_ = 0;
};

}  // namespace mayfly
