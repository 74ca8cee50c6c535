#pragma once

#include <cstddef>

namespace mayfly {

inline constexpr size_t kCacheLineBytes = 64;

// To GCC a function that only prefetches has no effect, and it drops the calls to one. The empty
// statement counts as an effect.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

[[gnu::always_inline]] inline void prefetch_lines(const void* start, size_t bytes) {
#pragma GCC unroll 8
  for (size_t offset = 0; offset < bytes; offset += kCacheLineBytes) {
    prefetch(static_cast<const char*>(start) + offset);
  }
}

}  // namespace mayfly
