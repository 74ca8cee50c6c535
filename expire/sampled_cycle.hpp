// The classic expiry cycle. On each tick it visits every index, draws a few random deadlines, frees
// the dead ones, and draws again for as long as more than a set share were dead. It needs no order
// among deadlines and bounds the share of dead keys, but not their age: a few dead keys among many
// live ones are almost never drawn. The sweep is for those.
//
// A tick's work is limited by a time budget and done in slices. If the budget runs out, the next
// tick starts at the next index, so that one crowded database cannot starve the others.
#pragma once

#include <cstdint>

#include "expire/clock.hpp"
#include "expire/expiry_source.hpp"

namespace mayfly {

struct CycleRules {
  size_t samples = 20;
  size_t threshold_percent = 25;
  Duration budget{};

  // A quarter of the tick at effort 1, and two points more for each further step, as in Redis.
  static Duration budget_for(Duration tick, int64_t effort) {
    return tick * (25 + 2 * (effort - 1)) / 100;
  }
};

class SampledCycle {
 public:
  struct Stats {
    uint64_t budget_exhausted = 0;  // Ticks that ended with work left.
    double dead_share = 0;          // A running average over the ticks' samples.
    Duration time_spent{};
  };

  SampledCycle(ExpirySource& source, const Clock& clock) : source_(source), clock_(clock) {}

  void start(const CycleRules& rules);
  bool is_running() const { return indexes_left_ > 0; }

  // Works until the cycle ends or the clock reaches `until`, but draws at least once.
  void run(SteadyTime until);

  const Stats& stats() const { return stats_; }
  void reset_stats() { stats_ = {}; }

 private:
  void leave_index();
  void finish();

  ExpirySource& source_;
  const Clock& clock_;
  CycleRules rules_;
  Duration budget_left_{};
  size_t index_ = 0;
  size_t indexes_left_ = 0;
  Sample tick_total_;
  Stats stats_;
};

}  // namespace mayfly
