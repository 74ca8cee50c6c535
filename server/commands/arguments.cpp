#include "server/commands/arguments.hpp"

namespace mayfly {

int64_t to_integer_between(std::string_view text, int64_t low, int64_t high,
                           std::string_view error) {
  const int64_t value = to_integer(text, error.empty() ? kNotAnInteger : error);
  if (value >= low && value <= high) return value;
  if (!error.empty()) fail("{}", error);
  fail("ERR value is out of range, value must between {} and {}", low, high);
}

long double to_long_double(std::string_view text, std::string_view error) {
  const auto value = parse_long_double(text);
  if (!value) fail("{}", error);
  return *value;
}

}  // namespace mayfly
