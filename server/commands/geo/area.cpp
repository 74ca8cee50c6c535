// A search picks a grid whose cells are about as large as its area, and reads the centre's cell and
// those of its eight neighbours that the area reaches. The grid and the order of the cells are
// Redis's, because they decide the order of an unsorted reply and what COUNT ANY finds.
//
// Those cells cover several times the area. So the area is also framed by a range of columns and
// one of rows. Each cell is read only from the first to the last hash inside that frame, and what
// still falls outside it is dropped by comparing integers. Trigonometry is left for the few members
// that are likely to match.
#include "server/commands/geo/area.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace mayfly::geo {
namespace {

constexpr double kEarthRadiusMeters = 6372797.560856;
constexpr double kHalfMapWidthMeters = 20037726.37;
constexpr double kDegree = std::numbers::pi / 180;

double cosine_of(double degrees) {
  return std::cos(degrees * kDegree);
}

double half_sine(double from_degrees, double to_degrees) {
  return std::sin((to_degrees * kDegree - from_degrees * kDegree) / 2);
}

double meridian_meters(double from_latitude, double to_latitude) {
  return kEarthRadiusMeters * std::abs(to_latitude * kDegree - from_latitude * kDegree);
}

double arc_meters(double haversine) {
  return 2 * kEarthRadiusMeters * std::asin(std::sqrt(std::min(haversine, 1.0)));
}

// The haversine formula, given the product of the latitudes' cosines and the longitudes' half_sine.
double great_circle_meters(double from_latitude, double to_latitude, double cosines, double east) {
  if (east == 0) return meridian_meters(from_latitude, to_latitude);
  const double north = half_sine(from_latitude, to_latitude);
  return arc_meters(north * north + cosines * east * east);
}

int level_for(double meters, double latitude) {
  if (meters == 0) return kFinestLevel;
  int level = -1;
  while (std::ldexp(meters, level + 1) < kHalfMapWidthMeters) ++level;
  // Cells narrow towards the poles.
  if (std::abs(latitude) > 66) --level;
  if (std::abs(latitude) > 80) --level;
  return std::clamp(level, 1, kFinestLevel);
}

// The centre's cell and its two neighbours along one axis, which wraps around.
class Neighbours {
 public:
  Neighbours(Axis axis, double centre, double reach, int level)
      : axis_(axis),
        level_(level),
        middle_(axis.cell_of(centre, level)),
        low_(centre - reach),
        high_(centre + reach) {}

  // `step` is -1, 0 or 1.
  uint32_t at(int step) const { return step == 0 ? middle_ : (middle_ + step) % (1U << level_); }

  bool fall_short() const { return start_of(at(-1)) > low_ || start_of(at(1) + 1) < high_; }

  bool can_skip(int step) const {
    if (step == 0 || level_ == 1) return false;
    return step < 0 ? start_of(middle_) < low_ : start_of(middle_ + 1) > high_;
  }

 private:
  double start_of(uint32_t cell) const { return axis_.start_of(cell, level_); }

  Axis axis_;
  int level_;
  uint32_t middle_;
  double low_;
  double high_;
};

}  // namespace

double meters_between(Position from, Position to) {
  return great_circle_meters(from.latitude, to.latitude,
                             cosine_of(from.latitude) * cosine_of(to.latitude),
                             half_sine(from.longitude, to.longitude));
}

Outline Outline::box(double width, double height, double unit_meters) {
  const double east = width / 2;
  const double north = height / 2;
  return {true, east * unit_meters, north * unit_meters,
          std::sqrt(east * east + north * north) * unit_meters};
}

Area::Area(Position centre, Outline outline)
    : centre_(centre), centre_cosine_(cosine_of(centre.latitude)), outline_(outline) {
  frame();
  choose_spans();
}

// An end that passes the edge of the map is left open.
Area::Extent Area::Extent::around(Axis axis, double middle, double reach) {
  Extent extent;
  if (axis.holds(middle - reach)) extent.first = axis.cell_of(middle - reach);
  if (axis.holds(middle + reach)) extent.last = axis.cell_of(middle + reach);
  return extent;
}

Area::Extent Area::Extent::within(uint32_t coarse_cell, int level) const {
  const int shift = kFinestLevel - level;
  return {std::max(first, coarse_cell << shift), std::min(last, ((coarse_cell + 1) << shift) - 1)};
}

// No position inside is nearer a pole than `polar`, so the haversine formula bounds its longitude.
void Area::frame() {
  constexpr double kMarginDegrees = 1e-5;  // Far more than any rounding error.
  const double north = outline_.north_meters / kEarthRadiusMeters / kDegree + kMarginDegrees;
  rows_ = Extent::around(kLatitudes, centre_.latitude, north);

  const double polar = std::min(std::abs(centre_.latitude) + north, kLatitudes.limit);
  const double half_angle = outline_.east_meters / kEarthRadiusMeters / 2;
  const double sine = half_angle / cosine_of(polar);  // At most, since sin x <= x.
  if (sine > 0.9) return;
  const double east = 2 * std::asin(sine) / kDegree + kMarginDegrees;
  if (kLongitudes.holds(std::abs(centre_.longitude) + east)) {
    columns_ = Extent::around(kLongitudes, centre_.longitude, east);
  }
}

void Area::choose_spans() {
  const auto [longitude, latitude] = centre_;
  const double north = outline_.north_meters / kEarthRadiusMeters / kDegree;
  const double polar = latitude < 0 ? latitude - north : latitude + north;
  const double east = outline_.east_meters / kEarthRadiusMeters / cosine_of(polar) / kDegree;

  int level = level_for(outline_.farthest_meters, latitude);
  if (level > 1 && (Neighbours(kLongitudes, longitude, east, level).fall_short() ||
                    Neighbours(kLatitudes, latitude, north, level).fall_short())) {
    --level;
  }
  const Neighbours columns(kLongitudes, longitude, east, level);
  const Neighbours rows(kLatitudes, latitude, north, level);

  constexpr std::array<std::pair<int, int>, 9> kSteps{
      {{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}};
  std::optional<Cell> previous;
  for (const auto& [across, up] : kSteps) {
    if (columns.can_skip(across) || rows.can_skip(up)) continue;
    // In the coarsest grid, opposite neighbours are one cell.
    const Cell cell{columns.at(across), rows.at(up)};
    if (cell != previous) add_span(cell, level);
    previous = cell;
  }
}

// A hash grows with its column and with its row, so two corners bound a rectangle's hashes.
void Area::add_span(Cell cell, int level) {
  const Extent columns = columns_.within(cell.column, level);
  const Extent rows = rows_.within(cell.row, level);
  if (columns.first > columns.last || rows.first > rows.last) return;
  spans_[span_count_++] = {static_cast<double>(Cell{columns.first, rows.first}.hash()),
                           static_cast<double>(Cell{columns.last, rows.last}.hash() + 1)};
}

std::optional<double> Area::meters_if_inside(Position position) const {
  const double cosine = cosine_of(position.latitude);
  const double east = half_sine(centre_.longitude, position.longitude);
  if (outline_.is_box &&
      (meridian_meters(centre_.latitude, position.latitude) > outline_.north_meters ||
       arc_meters(cosine * cosine * east * east) > outline_.east_meters)) {
    return std::nullopt;
  }
  const double meters =
      great_circle_meters(centre_.latitude, position.latitude, centre_cosine_ * cosine, east);
  if (!outline_.is_box && meters > outline_.farthest_meters) return std::nullopt;
  return meters;
}

}  // namespace mayfly::geo
