#include "storage/types/hyperloglog_dense.hpp"

#include <algorithm>

#include "protocol/bytes.hpp"
#include "storage/lanes.hpp"

namespace mayfly::hyperloglog {
namespace {

constexpr unsigned kRankMask = (1 << kRankBits) - 1;

// What a lane of registers takes in the dense form.
constexpr size_t kPackedBytes = kLaneBytes * kRankBits / 8;
constexpr size_t kLastPacked = kDenseBytes - kPackedBytes;

// Reads a whole lane at `packed`, and uses the first kPackedBytes of it.
[[gnu::always_inline]] inline void merge_lane(const char* packed, uint8_t* registers) {
  ByteLane bytes;
  load_lane(bytes, packed);
  const auto triples = reinterpret_cast<QuadLane>(
      __builtin_shufflevector(bytes, bytes, 0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11, 12,
                              13, 14, 14, 15, 16, 17, 17, 18, 19, 20, 20, 21, 22, 23, 23));
  const auto ranks = reinterpret_cast<ByteLane>(
      (triples & kRankMask) | (triples << 2 & kRankMask << 8) | (triples << 4 & kRankMask << 16) |
      (triples << 6 & kRankMask << 24));
  ByteLane highest;
  load_lane(highest, registers);
  highest = highest > ranks ? highest : ranks;
  std::memcpy(registers, &highest, kLaneBytes);
}

// Writes a whole lane at `packed`, of which the first kPackedBytes count.
[[gnu::always_inline]] inline void pack_lane(const uint8_t* registers, char* packed) {
  QuadLane ranks;
  load_lane(ranks, registers);
  const auto triples =
      reinterpret_cast<ByteLane>((ranks & kRankMask) | (ranks & kRankMask << 8) >> 2 |
                                 (ranks & kRankMask << 16) >> 4 | (ranks & kRankMask << 24) >> 6);
  const ByteLane bytes =
      __builtin_shufflevector(triples, triples, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 16, 17, 18,
                              20, 21, 22, 24, 25, 26, 28, 29, 30, 31, 31, 31, 31, 31, 31, 31, 31);
  std::memcpy(packed, &bytes, kLaneBytes);
}

// In both of these the last lane would reach past the end, so it goes through a copy.
MAYFLY_VECTORISED void merge_lanes(const char* dense, uint8_t* registers) {
  for (size_t offset = 0; offset < kLastPacked; offset += kPackedBytes, registers += kLaneBytes) {
    merge_lane(dense + offset, registers);
  }
  char last[kLaneBytes] = {};
  std::memcpy(last, dense + kLastPacked, kPackedBytes);
  merge_lane(last, registers);
}

MAYFLY_VECTORISED void pack_lanes(const uint8_t* registers, char* dense) {
  for (size_t offset = 0; offset < kLastPacked; offset += kPackedBytes, registers += kLaneBytes) {
    pack_lane(registers, dense + offset);
  }
  char last[kLaneBytes];
  pack_lane(registers, last);
  std::memcpy(dense + kLastPacked, last, kPackedBytes);
}

}  // namespace

bool raise_dense(char* dense, Observation observation) {
  const size_t bit = size_t{observation.index} * kRankBits;
  const size_t offset = std::min(bit / 8, kDenseBytes - 2);
  const size_t shift = bit - offset * 8;
  const unsigned pair = load<uint16_t>(dense + offset);
  const unsigned rank = pair >> shift & kRankMask;
  if (rank >= observation.rank) return false;
  store(dense + offset, static_cast<uint16_t>(pair + ((observation.rank - rank) << shift)));
  return true;
}

void merge_dense(const char* dense, Registers& registers) {
  merge_lanes(dense, registers.data());
}

void write_dense(const Registers& registers, char* dense) {
  pack_lanes(registers.data(), dense);
}

}  // namespace mayfly::hyperloglog
