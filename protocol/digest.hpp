#pragma once

#include <cstdint>
#include <string_view>

namespace mayfly {

// The 64-bit XXH3 of `bytes`, which is the same in every process.
uint64_t digest_of(std::string_view bytes);

}  // namespace mayfly
