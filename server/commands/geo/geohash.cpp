#include "server/commands/geo/geohash.hpp"

#include <algorithm>
#include <string_view>

namespace mayfly::geo {
namespace {

double middle_along(Axis axis, uint32_t cell) {
  return std::clamp((axis.start_of(cell) + axis.start_of(cell + 1)) / 2, -axis.limit, axis.limit);
}

// What Redis's unchecked conversion comes to on x86-64.
uint64_t hash_of(double score) {
  if (score < 0) return static_cast<int64_t>(std::max(score, -0x1p63));
  return score < 0x1p64 ? static_cast<uint64_t>(score) : 0;
}

}  // namespace

double score_of(Position position) {
  const Cell cell{kLongitudes.cell_of(position.longitude), kLatitudes.cell_of(position.latitude)};
  return static_cast<double>(cell.hash());
}

Position middle_of(Cell cell) {
  return {middle_along(kLongitudes, cell.column), middle_along(kLatitudes, cell.row)};
}

Position position_of(double score) {
  return middle_of(Cell::of_hash(hash_of(score)));
}

std::array<char, 11> geohash_text(Position position) {
  constexpr std::string_view kDigits = "0123456789bcdefghjkmnpqrstuvwxyz";
  constexpr Axis kPoleToPole{90};
  const uint64_t hash =
      Cell{kLongitudes.cell_of(position.longitude), kPoleToPole.cell_of(position.latitude)}.hash();
  std::array<char, 11> text;
  for (int i = 0; i < 10; ++i) text[i] = kDigits[(hash >> (2 * kFinestLevel - 5 * (i + 1))) % 32];
  text.back() = '0';  // Too few bits are left for it.
  return text;
}

}  // namespace mayfly::geo
