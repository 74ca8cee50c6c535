#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

namespace mayfly::bench {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// A histogram of waits, by the microsecond.
class Latencies {
 public:
  void record(Clock::duration wait, uint64_t count = 1) {
    const auto microseconds = static_cast<size_t>(wait / std::chrono::microseconds(1));
    if (microseconds >= counts_.size()) counts_.resize(microseconds + 1);
    counts_[microseconds] += count;
    total_ += count;
  }

  // The wait that this share of all waits did not exceed. 1 gives the worst.
  double quantile_microseconds(double share) const {
    uint64_t seen = 0;
    const auto reached = std::ranges::find_if(counts_, [&](uint64_t count) {
      seen += count;
      return static_cast<double>(seen) >= share * static_cast<double>(total_);
    });
    return static_cast<double>(reached - counts_.begin());
  }

 private:
  std::vector<uint64_t> counts_;
  uint64_t total_ = 0;
};

}  // namespace mayfly::bench
