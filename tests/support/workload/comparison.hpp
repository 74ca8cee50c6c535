#pragma once

#include <chrono>
#include <cstdint>

#include "support/resp_value.hpp"

namespace mayfly::test {

// Two servers' replies to one request.
struct Replies {
  const RespValue& actual;
  const RespValue& expected;
  // The most by which the two servers' clocks can have differed when they ran any one request.
  std::chrono::milliseconds skew{0};
};

// Tells whether two replies mean the same.
using Comparison = bool (*)(const Replies&);

// Applies `comparison`, except to errors, which always have to be identical.
bool agree(Comparison comparison, const Replies& replies);

bool identical(const Replies& replies);

// Aggregates with the same elements in any order.
bool unordered(const Replies& replies);

// Maps, or their flat arrays, with the same pairs in any order.
bool unordered_pairs(const Replies& replies);

// Identical, but that a double at full precision may be spelled with other digits.
bool same_numbers(const Replies& replies);

// For internals and random picks.
bool same_type(const Replies& replies);

// The same tree of types, with any scalars at its leaves.
bool same_shape(const Replies& replies);

// Cursors and page sizes are internals, so the items are compared only if both scans finished.
bool same_scan(const Replies& replies);

// Times to live and deadlines, alone or in an array. They may differ by the skew, unless they are
// deadlines that were given as such.
bool close_seconds(const Replies& replies);
bool close_milliseconds(const Replies& replies);

// Generated absolute deadlines lie at or past this Unix time, and relative ones far short of it.
inline constexpr std::chrono::seconds kFixedDeadlinesStart{50'000'000'000};

}  // namespace mayfly::test
