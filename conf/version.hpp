#pragma once

#include <string_view>

namespace mayfly {

// The Redis whose replies Mayfly gives. Clients choose their features by it.
inline constexpr std::string_view kRedisVersion = "8.8.0";

// Mayfly's own version, such as "1.2.3".
std::string_view mayfly_version();

}  // namespace mayfly
