// Positions as the scores of a sorted set.
//
// The map is a grid of 2^26 columns and as many rows. A position's hash interleaves the bits of its
// column and its row, which gives 52 bits that a double holds exactly. A cell of any coarser grid
// is then one range of hashes. Scores move between Mayfly and Redis, so the rounding is Redis's.
#pragma once

#include <array>
#include <cstdint>

namespace mayfly::geo {

// In degrees.
struct Position {
  double longitude = 0;
  double latitude = 0;
};

inline constexpr int kFinestLevel = 26;

// One dimension of the map. At level n it has 2^n cells.
struct Axis {
  double limit;

  bool holds(double degrees) const { return degrees >= -limit && degrees <= limit; }

  // Needs holds(degrees). The upper limit itself falls in a cell past the last.
  uint32_t cell_of(double degrees, int level = kFinestLevel) const {
    return static_cast<uint32_t>((degrees + limit) / (2 * limit) * (1 << level));
  }

  double start_of(uint32_t cell, int level = kFinestLevel) const {
    return cell * (1.0 / (1 << level)) * (2 * limit) - limit;
  }
};

// The map ends where a square Mercator projection does.
inline constexpr Axis kLongitudes{180};
inline constexpr Axis kLatitudes{85.05112878};

struct Cell {
  uint32_t column;
  uint32_t row;

  static Cell of_hash(uint64_t hash) { return {gather(hash >> 1), gather(hash)}; }
  uint64_t hash() const { return spread(column) << 1 | spread(row); }

  bool operator==(const Cell&) const = default;

 private:
  // From all the bits of a number to every other bit, and back.
  static uint64_t spread(uint64_t bits) {
    bits = (bits | bits << 16) & 0x0000ffff0000ffff;
    bits = (bits | bits << 8) & 0x00ff00ff00ff00ff;
    bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0f;
    bits = (bits | bits << 2) & 0x3333333333333333;
    return (bits | bits << 1) & 0x5555555555555555;
  }
  static uint32_t gather(uint64_t bits) {
    bits &= 0x5555555555555555;
    bits = (bits | bits >> 1) & 0x3333333333333333;
    bits = (bits | bits >> 2) & 0x0f0f0f0f0f0f0f0f;
    bits = (bits | bits >> 4) & 0x00ff00ff00ff00ff;
    bits = (bits | bits >> 8) & 0x0000ffff0000ffff;
    return static_cast<uint32_t>(bits | bits >> 16);
  }
};

// Needs a position on the map.
double score_of(Position position);

// The middle of a cell of the finest grid, or the nearest position on the map.
Position middle_of(Cell cell);

// ZADD can give a member any score, and each stands for some position on the map.
Position position_of(double score);

// The standard geohash, whose rows reach to the poles.
std::array<char, 11> geohash_text(Position position);

}  // namespace mayfly::geo
