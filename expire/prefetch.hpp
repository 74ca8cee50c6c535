#pragma once

namespace mayfly {

// To GCC a function that only prefetches has no effect, and it drops the calls to one. The empty
// statement counts as an effect.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

}  // namespace mayfly
