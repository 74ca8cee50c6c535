#pragma once

#include <cstdint>
#include <string_view>

#include "protocol/request_parser.hpp"

namespace mayfly {

// What a command does to a key, in the terms of Redis's key specifications.
using KeyFlags = uint16_t;
inline constexpr KeyFlags kRO = 1 << 0;
inline constexpr KeyFlags kRW = 1 << 1;
inline constexpr KeyFlags kOW = 1 << 2;
inline constexpr KeyFlags kRM = 1 << 3;
inline constexpr KeyFlags kAccess = 1 << 4;
inline constexpr KeyFlags kUpdate = 1 << 5;
inline constexpr KeyFlags kInsert = 1 << 6;
inline constexpr KeyFlags kDelete = 1 << 7;
inline constexpr KeyFlags kNotKey = 1 << 8;  // A shard channel, which clusters route like a key.
inline constexpr KeyFlags kVariableFlags = 1 << 9;
inline constexpr KeyFlags kIncomplete = 1 << 10;  // Clients cannot be sure to find them all.

// Where some of a command's keys are.
struct KeySpec {
  enum class Kind : uint8_t {
    Range,
    Counted,  // `first` is the index of their count.
    Keyword,  // They follow `keyword`, which is looked for from `first` on.
    Unknown,  // Only the command can tell, through `finder`.
  };

  struct Positions {
    size_t begin = 0;
    size_t end = 0;
  };
  using Finder = Positions (*)(Arguments arguments);

  KeyFlags flags = 0;
  Kind kind = Kind::Range;
  int first = 0;

  // Relative to the first key, or if negative, to the end. After a keyword, -1 means the first half
  // of what follows.
  int last = 0;
  int step = 1;
  std::string_view keyword;

  // If given, it has the last word. Access rules go by these positions, so there must be one
  // wherever a keyword can be repeated, or can also be some option's operand.
  Finder finder = nullptr;

  // With kVariableFlags: the flags that one request has need of.
  KeyFlags (*flags_for)(Arguments arguments) = nullptr;

  // Nothing, if the arguments do not hold the keys that they announce.
  Positions locate(Arguments arguments) const {
    if (kind != Kind::Range || finder != nullptr) return search(arguments);
    const size_t end = (last < 0 ? arguments.size() : first) + last + 1;
    return end > arguments.size() ? Positions{} : Positions{static_cast<size_t>(first), end};
  }

  KeyFlags flags_in(Arguments arguments) const {
    return flags_for != nullptr ? flags_for(arguments) : flags;
  }

 private:
  Positions search(Arguments arguments) const;
};

constexpr KeySpec key_at(int index, KeyFlags flags) {
  return {.flags = flags, .first = index};
}
constexpr KeySpec key_at(int index, KeyFlags at_most, KeyFlags (*flags_for)(Arguments)) {
  return {.flags = static_cast<KeyFlags>(at_most | kVariableFlags),
          .first = index,
          .flags_for = flags_for};
}
constexpr KeySpec key_range(int first, int last, KeyFlags flags, int step = 1) {
  return {flags, KeySpec::Kind::Range, first, last, step};
}
constexpr KeySpec counted_keys(int count_index, KeyFlags flags, int step = 1) {
  return {flags, KeySpec::Kind::Counted, count_index, 0, step};
}
constexpr KeySpec keys_after(std::string_view keyword, int from, int last, KeyFlags flags,
                             KeySpec::Finder finder = nullptr) {
  return {flags, KeySpec::Kind::Keyword, from, last, 1, keyword, finder};
}
constexpr KeySpec keys_found_by(KeySpec::Finder finder, KeyFlags flags) {
  return {.flags = flags, .kind = KeySpec::Kind::Unknown, .finder = finder};
}

}  // namespace mayfly
