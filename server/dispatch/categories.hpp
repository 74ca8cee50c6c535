#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "protocol/ascii.hpp"

namespace mayfly {

// ACL categories, in Redis's order.
enum class Category : uint8_t {
  Keyspace,
  Read,
  Write,
  Set,
  SortedSet,
  List,
  Hash,
  String,
  Array,
  Bitmap,
  HyperLogLog,
  Geo,
  Stream,
  PubSub,
  Admin,
  Fast,
  Slow,
  Blocking,
  Dangerous,
  Connection,
  Transaction,
  Scripting,
};

class Categories {
 public:
  constexpr Categories() = default;
  constexpr Categories(std::initializer_list<Category> categories) {
    for (const Category category : categories) add(category);
  }

  constexpr void add(Category category) { bits_ |= 1U << static_cast<unsigned>(category); }
  constexpr bool has(Category category) const {
    return (bits_ >> static_cast<unsigned>(category) & 1) != 0;
  }
  constexpr uint32_t bits() const { return bits_; }

 private:
  uint32_t bits_ = 0;
};

inline constexpr std::string_view kCategoryNames[] = {
    "@keyspace",  "@read",       "@write",       "@set",      "@sortedset",   "@list",
    "@hash",      "@string",     "@array",       "@bitmap",   "@hyperloglog", "@geo",
    "@stream",    "@pubsub",     "@admin",       "@fast",     "@slow",        "@blocking",
    "@dangerous", "@connection", "@transaction", "@scripting"};

// By its name without the "@".
inline std::optional<Category> find_category(std::string_view name) {
  for (size_t i = 0; i < std::size(kCategoryNames); ++i) {
    if (equals_ignoring_case(kCategoryNames[i].substr(1), name)) return static_cast<Category>(i);
  }
  return std::nullopt;
}

}  // namespace mayfly
