// Positions and distances as they appear in requests and replies.
#pragma once

#include <string_view>

#include "protocol/reply_writer.hpp"
#include "server/commands/geo/geohash.hpp"

namespace mayfly::geo {

// Fails unless the position is on the map.
Position to_position(std::string_view longitude, std::string_view latitude);

double to_unit_meters(std::string_view unit);

void reply_position(ReplyWriter& reply, Position position);

// A string with four decimals, also in RESP3.
void reply_distance(ReplyWriter& reply, double distance);

}  // namespace mayfly::geo
