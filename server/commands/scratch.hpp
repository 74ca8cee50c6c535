#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>
#include <vector>

namespace mayfly {

// Memory for a handler's working lists, which comes from the stack while they are short.
class Scratch {
 public:
  template <class Item>
  std::pmr::vector<Item> list(size_t usual_size = 0) {
    std::pmr::vector<Item> items(&resource_);
    items.reserve(usual_size);
    return items;
  }

 private:
  std::array<std::byte, 12 * 1024> bytes_;
  std::pmr::monotonic_buffer_resource resource_{bytes_.data(), bytes_.size()};
};

}  // namespace mayfly
