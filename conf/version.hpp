#pragma once

#include <string_view>

namespace mayfly {

// Mayfly's own version, such as "1.2.3".
std::string_view mayfly_version();

}  // namespace mayfly
