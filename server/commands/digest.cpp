#include "server/commands/digest.hpp"

#include "protocol/digest.hpp"

namespace mayfly {

std::string hex_digest(std::string_view value) {
  return fmt::format("{:016x}", digest_of(value));
}

std::optional<ValueCondition> ValueCondition::take(Options& options) {
  if (options.take("IFEQ", 1)) return ValueCondition{false, true, options.next()};
  if (options.take("IFNE", 1)) return ValueCondition{false, false, options.next()};
  if (options.take("IFDEQ", 1)) return ValueCondition{true, true, options.next()};
  if (options.take("IFDNE", 1)) return ValueCondition{true, false, options.next()};
  return std::nullopt;
}

bool ValueCondition::holds_for(std::string_view value) const {
  if (!by_digest) return (value == operand) == wants_equal;
  if (operand.size() != 16) fail("ERR must be exactly 16 hexadecimal characters");
  return equals_ignoring_case(hex_digest(value), operand) == wants_equal;
}

}  // namespace mayfly
