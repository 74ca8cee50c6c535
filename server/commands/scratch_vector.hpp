#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>
#include <vector>

namespace mayfly {

// A handler's working list. It lives on the stack unless it outgrows `UsualSize`.
template <class Item, size_t UsualSize>
class ScratchVector {
 public:
  ScratchVector() { items_.reserve(UsualSize); }

  std::pmr::vector<Item>& operator*() { return items_; }
  std::pmr::vector<Item>* operator->() { return &items_; }

 private:
  alignas(Item) std::array<std::byte, UsualSize * sizeof(Item)> room_;
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::vector<Item> items_{&memory_};
};

}  // namespace mayfly
