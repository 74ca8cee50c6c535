#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace mayfly {

enum class ValueType : uint8_t { String, List, Set, SortedSet, Hash, Stream };

constexpr std::string_view name_of(ValueType type) {
  constexpr std::array<std::string_view, 6> kNames = {"string", "list", "set",
                                                      "zset",   "hash", "stream"};
  return kNames[static_cast<size_t>(type)];
}

}  // namespace mayfly
