#include "storage/types/hyperloglog_registers.hpp"

#include <bit>
#include <cmath>

#include "protocol/bytes.hpp"

namespace mayfly::hyperloglog {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr unsigned kHighestRank = 64 - kIndexBits + 1;

// Austin Appleby's MurmurHash64A.
uint64_t murmur_hash(std::string_view bytes) {
  constexpr uint64_t kSeed = 0xadc83b19;
  constexpr uint64_t kMultiplier = 0xc6a4a7935bd1e995;
  const auto fold = [](uint64_t word) { return word ^ word >> 47; };

  uint64_t hash = kSeed ^ bytes.size() * kMultiplier;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    hash = (hash ^ fold(load<uint64_t>(bytes.data()) * kMultiplier) * kMultiplier) * kMultiplier;
  }
  if (!bytes.empty()) {
    for (size_t i = 0; i < bytes.size(); ++i) hash ^= uint64_t{load<uint8_t>(&bytes[i])} << 8 * i;
    hash *= kMultiplier;
  }
  return fold(fold(hash) * kMultiplier);
}

// Ertl's sigma, which corrects for the share of registers that are still zero.
double sigma(double share) {
  if (share == 1) return INFINITY;
  double sum = share;
  for (double weight = 1, previous = -1; sum != previous; weight *= 2) {
    previous = sum;
    share *= share;
    sum += share * weight;
  }
  return sum;
}

// Ertl's tau, which corrects for the share of registers that could still rise.
double tau(double share) {
  if (share == 0 || share == 1) return 0;
  double sum = 1 - share;
  for (double weight = 0.5, previous = -1; sum != previous; weight /= 2) {
    previous = sum;
    share = std::sqrt(share);
    sum -= (1 - share) * (1 - share) * weight;
  }
  return sum / 3;
}

}  // namespace

Observation observe(std::string_view element) {
  const uint64_t hash = murmur_hash(element);
  const uint64_t rest = hash >> kIndexBits | uint64_t{1} << (kHighestRank - 1);
  return {static_cast<unsigned>(hash % kRegisterCount), std::countr_zero(rest) + 1U};
}

// Neighbours often have the same rank. With a tally each, no increment waits for the one before.
RankCounts count_ranks(const Registers& registers) {
  constexpr size_t kTallies = 8;
  std::array<RankCounts, kTallies> tallies{};
  unsigned zeros = 0;  // In the stretches that hold nothing else, as most of a sparse sketch does.
  for (size_t index = 0; index < kRegisterCount; index += kTallies) {
    if (load<uint64_t>(&registers[index]) == 0) {
      zeros += kTallies;
      continue;
    }
#pragma GCC unroll 8
    for (size_t tally = 0; tally < kTallies; ++tally) ++tallies[tally][registers[index + tally]];
  }
  RankCounts counts{zeros};
  for (const RankCounts& tally : tallies) {
    for (size_t rank = 0; rank < counts.size(); ++rank) counts[rank] += tally[rank];
  }
  return counts;
}

uint64_t estimate(const RankCounts& counts) {
  constexpr double kAlpha = 0.721347520444481703680;  // 1 / (2 ln 2)
  constexpr double kRegisters = kRegisterCount;
  double sum = kRegisters * tau((kRegisters - counts[kHighestRank]) / kRegisters);
  for (unsigned rank = kHighestRank - 1; rank > 0; --rank) sum = (sum + counts[rank]) / 2;
  sum += kRegisters * sigma(counts[0] / kRegisters);
  return std::llround(kAlpha * kRegisters * kRegisters / sum);
}

}  // namespace mayfly::hyperloglog
