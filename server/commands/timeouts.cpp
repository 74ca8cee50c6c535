#include "server/commands/timeouts.hpp"

#include <algorithm>
#include <cmath>

#include "server/commands/arguments.hpp"

namespace mayfly {
namespace {

constexpr std::string_view kOutOfRange = "ERR timeout is out of range";

std::optional<Duration> to_timeout(const Call& call, int64_t milliseconds) {
  if (milliseconds < 0) fail("ERR timeout is negative");
  if (milliseconds == 0) return std::nullopt;
  if (milliseconds > INT64_MAX - call.now().time_since_epoch().count()) fail("{}", kOutOfRange);
  return std::min(std::chrono::milliseconds(milliseconds), kLongestWait);
}

}  // namespace

std::optional<Duration> to_timeout_in_seconds(const Call& call, std::string_view text) {
  auto whole = parse_integer(text);
  const long double seconds =
      whole ? static_cast<long double>(*whole)
            : to_long_double(text, "ERR timeout is not a float or out of range");
  const long double milliseconds = std::max(std::ceil(seconds * 1000), -1.0L);
  if (milliseconds > static_cast<long double>(INT64_MAX)) fail("{}", kOutOfRange);
  return to_timeout(call, static_cast<int64_t>(milliseconds));
}

std::optional<Duration> to_timeout_in_milliseconds(const Call& call, std::string_view text) {
  return to_timeout(call, to_integer(text, "ERR timeout is not an integer or out of range"));
}

}  // namespace mayfly
