#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

namespace mayfly {

// Counts values in bins that are exact below 64 and at most 1/32 wide above.
class Histogram {
 public:
  void record(uint64_t value, uint64_t weight = 1) {
    const size_t bin = bin_of(value);
    if (bin >= bins_.size()) bins_.resize(bin + 1);
    bins_[bin] += weight;
    count_ += weight;
    max_ = std::max(max_, value);
  }

  uint64_t count() const { return count_; }
  uint64_t max() const { return max_; }

  // How many values lie in the bins up to that of `value`.
  uint64_t count_up_to(uint64_t value) const {
    const auto bins = static_cast<std::ptrdiff_t>(std::min(bin_of(value) + 1, bins_.size()));
    return std::accumulate(bins_.begin(), bins_.begin() + bins, uint64_t{0});
  }

  // An upper bound on the value that `percent` of the recorded ones do not exceed; 0 if none.
  uint64_t percentile(double percent) const;

 private:
  static constexpr unsigned kStepBits = 5;

  static size_t bin_of(uint64_t value) {
    const auto shift = static_cast<unsigned>(std::bit_width(value >> (kStepBits + 1)));
    return (size_t{shift} << kStepBits) + (value >> shift);
  }

  std::vector<uint64_t> bins_;
  uint64_t count_ = 0;
  uint64_t max_ = 0;
};

}  // namespace mayfly
