#pragma once

#include "expire/clock.hpp"

namespace mayfly::test {

// A clock that moves only when it is told to.
class FakeClock final : public Clock {
 public:
  static constexpr WallTime kStart{std::chrono::seconds(1'800'000'000)};

  PreciseWallTime precise_wall() const override {
    return std::chrono::floor<std::chrono::microseconds>(kStart + elapsed_) + wall_offset_;
  }
  SteadyTime steady() const override {
    elapsed_ += cost_of_reading_;
    return SteadyTime(kUptime + elapsed_);
  }
  void sleep(Duration duration) override { advance(duration); }

  void advance(Duration duration) { elapsed_ += duration; }
  Duration elapsed() const { return elapsed_; }

  // Moves wall time alone, either way, as an operator might.
  void step_wall(std::chrono::milliseconds step) { wall_offset_ += step; }

  // From now on each reading of steady time takes this long. Budgeted work reads the clock once a
  // step, so this gives every step a known cost.
  void set_cost_of_reading(Duration cost) { cost_of_reading_ = cost; }

 private:
  static constexpr Duration kUptime = std::chrono::hours(1);

  mutable Duration elapsed_{};
  Duration cost_of_reading_{};
  std::chrono::milliseconds wall_offset_{};
};

}  // namespace mayfly::test
