#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>

#include "expire/clock.hpp"

namespace mayfly {

// The last millisecond of something's life, in Unix time up to INT64_MAX, or never. Never compares
// later than every time, so the earliest of several deadlines is their minimum.
class Deadline {
 public:
  static constexpr Deadline never() { return {}; }

  // Times before 1970 are all equally past.
  static constexpr Deadline at(WallTime time) {
    const int64_t milliseconds = time.time_since_epoch().count();
    return from_bits(milliseconds < 0 ? 0 : milliseconds);
  }

  // The deadline that lies `count` units after `origin`. Empty if that overflows.
  static std::optional<Deadline> after(WallTime origin, int64_t count,
                                       std::chrono::milliseconds unit) {
    int64_t milliseconds = 0;
    if (__builtin_mul_overflow(count, unit.count(), &milliseconds) ||
        __builtin_add_overflow(milliseconds, origin.time_since_epoch().count(), &milliseconds)) {
      return std::nullopt;
    }
    return at(WallTime(std::chrono::milliseconds(milliseconds)));
  }

  // For storage: the bits are ordered as the deadlines are.
  static constexpr Deadline from_bits(uint64_t bits) {
    Deadline deadline;
    deadline.bits_ = bits;
    return deadline;
  }
  constexpr uint64_t bits() const { return bits_; }

  constexpr bool is_set() const { return *this != never(); }
  constexpr bool has_passed(WallTime now) const { return *this < at(now); }

  // These need is_set().
  constexpr int64_t unix_milliseconds() const { return static_cast<int64_t>(bits_); }
  constexpr WallTime time() const { return WallTime(std::chrono::milliseconds(bits_)); }

  constexpr auto operator<=>(const Deadline&) const = default;

 private:
  uint64_t bits_ = UINT64_MAX;
};

}  // namespace mayfly
