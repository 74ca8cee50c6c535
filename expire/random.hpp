#pragma once

#include <cstdint>

namespace mayfly {

// Maps 64 uniform bits onto [0, bound) without a division.
constexpr uint64_t scale_to(uint64_t bound, uint64_t bits) {
  return static_cast<uint64_t>((static_cast<__uint128_t>(bits) * bound) >> 64);
}

// SplitMix64: one word of state, and a seed that replays every draw. Not for secrets.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t below(uint64_t bound) { return scale_to(bound, next()); }

 private:
  uint64_t state_;
};

}  // namespace mayfly
