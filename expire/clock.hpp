#pragma once

#include <chrono>
#include <optional>

namespace mayfly {

// Deadlines are wall time, which an operator may step either way. Budgets, timeouts and timers are
// steady time, which only advances.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;
using PreciseWallTime = std::chrono::sys_time<std::chrono::microseconds>;
using SteadyTime = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

inline std::optional<SteadyTime> earlier_of(std::optional<SteadyTime> a,
                                            std::optional<SteadyTime> b) {
  return !a || (b && *b < *a) ? b : a;
}

class Clock {
 public:
  virtual ~Clock() = default;

  virtual PreciseWallTime precise_wall() const = 0;
  virtual SteadyTime steady() const = 0;
  virtual void sleep(Duration duration) = 0;

  WallTime wall() const { return std::chrono::floor<std::chrono::milliseconds>(precise_wall()); }
};

class SystemClock final : public Clock {
 public:
  PreciseWallTime precise_wall() const override;
  SteadyTime steady() const override;
  void sleep(Duration duration) override;
};

}  // namespace mayfly
