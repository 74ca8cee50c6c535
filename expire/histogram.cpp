#include "expire/histogram.hpp"

namespace mayfly {

uint64_t Histogram::percentile(double percent) const {
  const double rank = std::max(1.0, static_cast<double>(count_) * percent / 100);
  uint64_t seen = 0;
  for (size_t bin = 0; bin < bins_.size(); ++bin) {
    seen += bins_[bin];
    if (static_cast<double>(seen) < rank) continue;
    const size_t shift = std::max<size_t>(bin >> kStepBits, 1) - 1;
    return std::min(max_, ((bin - (shift << kStepBits) + 1) << shift) - 1);
  }
  return max_;
}

}  // namespace mayfly
