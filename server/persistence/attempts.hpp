#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "expire/clock.hpp"

namespace mayfly {

// The record of a background job that is done again and again, for INFO and for backing off.
struct Attempts {
  void begin(SteadyTime now) { started_at = now; }
  void end(SteadyTime now, bool succeeded) {
    if (started_at) last_duration = now - *started_at;
    started_at.reset();
    ended_at = now;
    failures_in_a_row = succeeded ? 0 : failures_in_a_row + 1;
    successes += succeeded ? 1 : 0;
  }

  // A second after the first failure, and up to about a minute after many.
  SteadyTime retry_at() const {
    if (failures_in_a_row == 0) return {};
    return ended_at + std::chrono::seconds(1 << std::min<uint64_t>(failures_in_a_row - 1, 6));
  }

  std::optional<SteadyTime> started_at;  // While it runs.
  SteadyTime ended_at;
  std::optional<Duration> last_duration;
  uint64_t successes = 0;
  uint64_t failures_in_a_row = 0;
};

}  // namespace mayfly
