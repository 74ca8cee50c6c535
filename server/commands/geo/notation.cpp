#include "server/commands/geo/notation.hpp"

#include <cmath>

#include "server/commands/arguments.hpp"

namespace mayfly::geo {

Position to_position(std::string_view longitude, std::string_view latitude) {
  const Position position{to_double(longitude), to_double(latitude)};
  if (!kLongitudes.holds(position.longitude) || !kLatitudes.holds(position.latitude)) {
    fail("ERR invalid longitude,latitude pair {:f},{:f}", position.longitude, position.latitude);
  }
  return position;
}

double to_unit_meters(std::string_view unit) {
  if (is_keyword(unit, "M")) return 1;
  if (is_keyword(unit, "KM")) return 1000;
  if (is_keyword(unit, "FT")) return 0.3048;
  if (is_keyword(unit, "MI")) return 1609.34;
  fail("ERR unsupported unit provided. please use M, KM, FT, MI");
}

void reply_position(ReplyWriter& reply, Position position) {
  reply.array(2);
  reply.decimal(position.longitude);
  reply.decimal(position.latitude);
}

void reply_distance(ReplyWriter& reply, double distance) {
  constexpr int64_t kScale = 10'000;
  const int64_t scaled = std::llrint(distance * kScale);
  std::array<char, 2 * IntegerText::kMaxSize> text;
  char* const point = write_integer(text.data(), scaled / kScale);
  // A leading 1 keeps the fraction's zeros, and then makes way for the point.
  const char* const end = write_integer(point, kScale + scaled % kScale);
  *point = '.';
  reply.bulk({text.data(), end});
}

}  // namespace mayfly::geo
