// Packed items that can be read from either end: each is followed by its packed size, as a varint
// in reverse. Small lists and the chunks of a Sequence are runs of them.
#pragma once

#include <algorithm>
#include <span>

#include "storage/types/packed.hpp"

namespace mayfly {

enum class End { Front, Back };

// Up to here, either of an item's sizes takes one byte.
inline constexpr size_t kMaxShortItemBytes = 126;

constexpr size_t two_ended_size(std::string_view item) {
  if (item.size() <= kMaxShortItemBytes) [[likely]] {
    return item.size() + 2;
  }
  return packed_size(item) + varint_size(packed_size(item));
}

inline char* write_two_ended(char* out, std::string_view item) {
  if (item.size() <= kMaxShortItemBytes) [[likely]] {
    return write_varint(write_packed(out, item), item.size() + 1);
  }
  char* const trailer = write_packed(out, item);
  char* const end = write_varint(trailer, packed_size(item));
  std::reverse(trailer, end);
  return end;
}

// These two need a run that is not empty. They take an item off it.
inline std::string_view take_first(std::string_view& run) {
  const std::string_view item = PackedReader(run).item();
  run.remove_prefix(two_ended_size(item));
  return item;
}

inline std::string_view take_last(std::string_view& run) {
  size_t size = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<uint8_t>(run.back());
    run.remove_suffix(1);
    size |= size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  const std::string_view item = PackedReader({run.data() + run.size() - size, size}).item();
  run.remove_suffix(size);
  return item;
}

inline std::string_view take(std::string_view& run, End end) {
  return end == End::Front ? take_first(run) : take_last(run);
}

// Where the item of a rank starts, in a run of `count` items. It walks from the nearer end.
inline size_t offset_in(std::string_view run, size_t count, size_t rank) {
  std::string_view rest = run;
  if (rank <= count / 2) {
    for (; rank > 0; --rank) take_first(rest);
    return run.size() - rest.size();
  }
  for (; rank < count; ++rank) take_last(rest);
  return rest.size();
}

// Removes up to `limit` copies of `item`, the nearest to `from` first, and returns how many. The
// rest close up at the start of the run.
inline size_t remove_copies(std::span<char> run, std::string_view item, End from, size_t limit) {
  const std::string_view whole(run.data(), run.size());
  size_t copies = 0;
  for (std::string_view rest = whole; !rest.empty();) copies += same_bytes(take_first(rest), item);
  const size_t removed = std::min(copies, limit);
  if (removed == 0) return 0;

  const size_t first = from == End::Front ? 0 : copies - removed;
  size_t seen = 0;
  char* out = run.data();
  for (std::string_view rest = whole; !rest.empty();) {
    const char* const start = rest.data();
    if (same_bytes(take_first(rest), item) && seen++ - first < removed) continue;
    std::memmove(out, start, rest.data() - start);
    out += rest.data() - start;
  }
  return removed;
}

}  // namespace mayfly
