#include "expire/sweep.hpp"

#include <algorithm>

namespace mayfly {

void Sweep::start(WallTime horizon) {
  horizon_ = horizon;
  due_indexes_.clear();
  for (size_t index = 0; index < source_.index_count(); ++index) {
    if (source_.earliest(index).has_passed(horizon)) due_indexes_.push_back(index);
  }
}

void Sweep::run(WallTime now, SteadyTime until) {
  horizon_ = std::min(horizon_, now);  // The wall clock may have been stepped back.

  const SteadyTime start = clock_.steady();
  SteadyTime reached = start;
  while (is_running()) {
    size_t& index = due_indexes_[++turn_ % due_indexes_.size()];
    if (!source_.earliest(index).has_passed(horizon_)) {
      index = due_indexes_.back();
      due_indexes_.pop_back();
      continue;
    }
    source_.sweep_step(index);
    reached = clock_.steady();
    if (reached >= until) break;
  }
  time_spent_ += reached - start;
}

}  // namespace mayfly
