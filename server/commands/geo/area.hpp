// Distances on a spherical Earth, and the areas that a search covers.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "server/commands/geo/geohash.hpp"

namespace mayfly::geo {

double meters_between(Position from, Position to);

// A circle, or a box whose sides follow the compass. Sizes are not negative, and may be infinite.
struct Outline {
  static Outline circle(double radius_meters) {
    return {false, radius_meters, radius_meters, radius_meters};
  }
  static Outline box(double width, double height, double unit_meters);

  bool is_box = false;

  // From the centre.
  double east_meters = 0;
  double north_meters = 0;
  double farthest_meters = 0;
};

// From `low` up to but not including `high`.
struct ScoreSpan {
  double low;
  double high;
};

class Area {
 public:
  Area(Position centre, Outline outline);

  // Where to look for the area's members, in the order in which Redis would find them.
  std::span<const ScoreSpan> spans() const { return {spans_.data(), span_count_}; }

  // The distance from the centre, if the position is inside. Needs a score within spans().
  std::optional<double> meters_to(double score) const {
    const Cell cell = Cell::of_hash(static_cast<int64_t>(score));
    if (!columns_.holds(cell.column) || !rows_.holds(cell.row)) return std::nullopt;
    return meters_if_inside(middle_of(cell));
  }

 private:
  // Cells of the finest grid along one axis, both ends included.
  struct Extent {
    uint32_t first = 0;
    uint32_t last = UINT32_MAX;

    static Extent around(Axis axis, double middle, double reach);
    bool holds(uint32_t cell) const { return cell >= first && cell <= last; }
    Extent within(uint32_t coarse_cell, int level) const;
  };

  void frame();
  void choose_spans();
  void add_span(Cell cell, int level);
  std::optional<double> meters_if_inside(Position position) const;

  Position centre_;
  double centre_cosine_;
  Outline outline_;
  Extent columns_;
  Extent rows_;
  std::array<ScoreSpan, 9> spans_;
  size_t span_count_ = 0;
};

}  // namespace mayfly::geo
