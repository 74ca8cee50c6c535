#include "expire/sampled_cycle.hpp"

#include <algorithm>

namespace mayfly {

void SampledCycle::start(const CycleRules& rules) {
  if (is_running()) {
    leave_index();
    finish();
  }
  rules_ = rules;
  budget_left_ = rules.budget;
  indexes_left_ = source_.index_count();
}

void SampledCycle::run(SteadyTime until) {
  const SteadyTime start = clock_.steady();
  until = std::min(until, start + budget_left_);

  SteadyTime now = start;
  bool repeating = false;
  while (is_running()) {
    const Sample sample = source_.sample(index_, rules_.samples);
    tick_total_.drawn += sample.drawn;
    tick_total_.dead += sample.dead;
    repeating = sample.dead * 100 > sample.drawn * rules_.threshold_percent;
    if (!repeating) leave_index();
    if (sample.drawn == 0) continue;
    now = clock_.steady();
    if (now >= until) break;
  }
  budget_left_ -= now - start;
  stats_.time_spent += now - start;

  if (is_running()) {
    if (budget_left_ > Duration::zero()) return;
    ++stats_.budget_exhausted;
    if (repeating) leave_index();
  }
  finish();
}

void SampledCycle::leave_index() {
  index_ = (index_ + 1) % source_.index_count();
  --indexes_left_;
}

void SampledCycle::finish() {
  constexpr double kWeight = 0.05;
  const double share = static_cast<double>(tick_total_.dead) /
                       static_cast<double>(std::max<size_t>(tick_total_.drawn, 1));
  stats_.dead_share += kWeight * (share - stats_.dead_share);
  tick_total_ = {};
  indexes_left_ = 0;
}

}  // namespace mayfly
