// Random picks from a collection, as SRANDMEMBER, HRANDFIELD and ZRANDMEMBER count them: a positive
// count asks for that many distinct members, and a negative one for that many independent draws.
#pragma once

#include <algorithm>
#include <cstdint>

#include "expire/random.hpp"
#include "storage/function_ref.hpp"

namespace mayfly {

// Needs a count above INT64_MIN.
constexpr size_t picks_among(size_t size, int64_t count) {
  if (count >= 0) return std::min<size_t>(size, count);
  return size == 0 ? 0 : -count;
}

// Visits picks_among(size, count) uniformly drawn ranks, in time that follows their number.
void pick_ranks(Random& random, size_t size, int64_t count, FunctionRef<void(size_t)> visit);

}  // namespace mayfly
