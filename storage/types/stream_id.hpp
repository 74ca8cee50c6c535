#pragma once

#include <compare>
#include <cstdint>
#include <optional>

namespace mayfly {

// Names an entry of a stream. No entry has the lowest, 0-0.
struct StreamId {
  uint64_t milliseconds = 0;
  uint64_t sequence = 0;

  static constexpr StreamId min() { return {}; }
  static constexpr StreamId max() { return {UINT64_MAX, UINT64_MAX}; }

  constexpr std::optional<StreamId> successor() const {
    if (sequence < UINT64_MAX) return StreamId{milliseconds, sequence + 1};
    if (milliseconds < UINT64_MAX) return StreamId{milliseconds + 1, 0};
    return std::nullopt;
  }

  constexpr std::optional<StreamId> predecessor() const {
    if (sequence > 0) return StreamId{milliseconds, sequence - 1};
    if (milliseconds > 0) return StreamId{milliseconds - 1, UINT64_MAX};
    return std::nullopt;
  }

  constexpr auto operator<=>(const StreamId&) const = default;
};

}  // namespace mayfly
