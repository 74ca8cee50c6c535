// Comparing a string with a value or a digest, for the conditions of SET and DELEX.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/commands/arguments.hpp"

namespace mayfly {

// Sixteen hexadecimal digits.
std::string hex_digest(std::string_view value);

// One of IFEQ, IFNE, IFDEQ and IFDNE, with its operand.
struct ValueCondition {
  bool by_digest;
  bool wants_equal;
  std::string_view operand;

  // Takes the condition if it is next.
  static std::optional<ValueCondition> take(Options& options);

  bool is_same_test(const ValueCondition& other) const {
    return by_digest == other.by_digest && wants_equal == other.wants_equal;
  }

  // Fails if the operand should be a digest and cannot be one.
  bool holds_for(std::string_view value) const;
};

}  // namespace mayfly
