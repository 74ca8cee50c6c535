#pragma once

#include <string>
#include <string_view>

namespace mayfly {

inline constexpr size_t kSha1Digits = 40;

// In lower case.
std::string sha1_hex(std::string_view bytes);

}  // namespace mayfly
