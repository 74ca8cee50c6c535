#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>

namespace mayfly::soak {

struct Range {
  double low;
  double high;
};

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  bool one_in(std::size_t count) { return below(count) == 0; }

  // Each doubling within the range is as likely as any other.
  std::size_t within(Range range) {
    const double share = std::uniform_real_distribution()(engine_);
    return static_cast<std::size_t>(range.low * std::pow(range.high / range.low, share));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace mayfly::soak
