#pragma once

#include "expire/clock.hpp"

namespace mayfly {

// How long background work keeps clients waiting at a time, unless it has fallen behind.
inline constexpr Duration kSlice = std::chrono::microseconds(250);

}  // namespace mayfly
