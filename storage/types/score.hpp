// The scores of a sorted set: how they are stored, and how its order is cut by them.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "protocol/bytes.hpp"

namespace mayfly {

// A score as bytes: a 16-bit or a 32-bit integer if it is one, and otherwise the double. Minus
// zero becomes zero.
class StoredScore {
 public:
  explicit StoredScore(double score) {
    if (std::abs(score) > INT32_MAX || static_cast<int32_t>(score) != score) {
      keep(score);
    } else if (std::abs(score) > INT16_MAX) {
      keep(static_cast<int32_t>(score));
    } else {
      keep(static_cast<int16_t>(score));
    }
  }

  std::string_view bytes() const { return {bytes_.data(), size_}; }

  static double read(std::string_view bytes) {
    if (bytes.size() == sizeof(double)) return load<double>(bytes.data());
    return bytes.size() == sizeof(int32_t) ? load<int32_t>(bytes.data())
                                           : load<int16_t>(bytes.data());
  }

 private:
  template <class Number>
  void keep(Number number) {
    store(bytes_.data(), number);
    size_ = sizeof number;
  }

  std::array<char, sizeof(double)> bytes_;
  size_t size_;
};

// A place between two members, which are in order of score and then of name. A cut by name alone
// makes sense only while all scores are equal.
struct Cut {
  std::optional<double> score;
  std::optional<std::string_view> name;
  bool after = false;  // It lies just after the members that equal it, and not just before.

  // Asks for the member's name only if that matters.
  template <class Name>
  bool follows(double member_score, Name member_name) const {
    if (score && member_score != *score) return member_score < *score;
    const int order = name ? member_name().compare(*name) : 0;
    return order < 0 || (order == 0 && after);
  }
};

}  // namespace mayfly
