// The registers of a HyperLogLog, apart from how they are stored.
//
// Fourteen bits of an element's hash choose one of 16,384 registers. The rest give it a rank: one
// more than the number of zeros that they end in. A register keeps the highest rank that it has
// seen, so the union of two sets has the larger of each pair of registers. The size of the set
// follows from how many registers hold each rank, with a standard error of 0.81%, by the improved
// estimator of Otmar Ertl's "New cardinality estimation algorithms for HyperLogLog sketches".
//
// Sketches move between Mayfly and Redis, so the hash, its seed and the order of the floating-point
// operations are all part of the format.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace mayfly::hyperloglog {

inline constexpr unsigned kIndexBits = 14;
inline constexpr unsigned kRegisterCount = 1 << kIndexBits;
inline constexpr unsigned kRankBits = 6;

// Each is below 2^kRankBits.
using Registers = std::array<uint8_t, kRegisterCount>;

// How many registers hold each rank.
using RankCounts = std::array<uint32_t, 1 << kRankBits>;

struct Observation {
  unsigned index;
  unsigned rank;
};

Observation observe(std::string_view element);

RankCounts count_ranks(const Registers& registers);

uint64_t estimate(const RankCounts& counts);

}  // namespace mayfly::hyperloglog
