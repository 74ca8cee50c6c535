// Work on 32 bytes at a time, in a binary that runs on any processor.
//
// A function marked MAYFLY_VECTORISED is compiled once for each generation of x86-64, and the
// loader picks the best that the processor has. Only what is inlined into it shares in that. Lanes
// are passed by reference, because the generations disagree on how to pass them by value.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef MAYFLY_X86_VECTORS
#define MAYFLY_VECTORISED \
  __attribute__((target_clones("arch=x86-64-v4", "avx2", "popcnt", "default")))
#else
#define MAYFLY_VECTORISED
#endif

namespace mayfly {

inline constexpr size_t kLaneBytes = 32;

// The same bytes as 32, 8 or 4 numbers.
using ByteLane = uint8_t __attribute__((vector_size(kLaneBytes)));
using QuadLane = uint32_t __attribute__((vector_size(kLaneBytes)));
using WordLane = uint64_t __attribute__((vector_size(kLaneBytes)));

template <class Lane>
[[gnu::always_inline]] inline void load_lane(Lane& lane, const void* from) {
  std::memcpy(&lane, from, kLaneBytes);
}

}  // namespace mayfly
