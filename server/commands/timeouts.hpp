// How blocking commands say how long they will wait. Zero is for ever, and gives no duration.
#pragma once

#include <optional>
#include <string_view>

#include "server/dispatch/call.hpp"

namespace mayfly {

// Steady time counts nanoseconds, and runs out after 292 years.
inline constexpr std::chrono::milliseconds kLongestWait = std::chrono::years(100);

// Seconds may have a fraction, which is rounded up to a millisecond.
std::optional<Duration> to_timeout_in_seconds(const Call& call, std::string_view text);
std::optional<Duration> to_timeout_in_milliseconds(const Call& call, std::string_view text);

}  // namespace mayfly
