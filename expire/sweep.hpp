// The sweep frees everything that was dead when it started, however little that is, by following
// each index's earliest deadlines. Its cost follows the dead keys, not the live ones.
//
// It stops at that horizon instead of chasing the clock: keys that fall due in the meantime are
// cheaper to free together on the next tick. Indexes take turns, a step each.
#pragma once

#include <vector>

#include "expire/clock.hpp"
#include "expire/expiry_source.hpp"

namespace mayfly {

class Sweep {
 public:
  Sweep(ExpirySource& source, const Clock& clock) : source_(source), clock_(clock) {}

  void start(WallTime horizon);
  bool is_running() const { return !due_indexes_.empty(); }

  // Works until the sweep ends or the clock reaches `until`, but does at least one step. `now` is
  // the source's time.
  void run(WallTime now, SteadyTime until);

  Duration time_spent() const { return time_spent_; }
  void reset_stats() { time_spent_ = {}; }

 private:
  ExpirySource& source_;
  const Clock& clock_;
  WallTime horizon_;
  std::vector<size_t> due_indexes_;
  size_t turn_ = 0;
  Duration time_spent_{};
};

}  // namespace mayfly
