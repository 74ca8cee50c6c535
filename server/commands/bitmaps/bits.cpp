// Counting uses the Harley-Seal method. Instead of counting the ones of every lane, it adds lanes
// column by column, as a circuit would: one lane holds the units digit of each column's sum, the
// next the twos, and so on. Only the carry out of the last digit is counted, once in 16 lanes.
//
// Combining makes one pass, in which each lane of the result is computed from all sources while it
// is in a register. So no byte is read twice, and the result needs no clearing first.
#include "server/commands/bitmaps/bits.hpp"

#include <algorithm>
#include <bit>

#include "expire/prefetch.hpp"
#include "protocol/bytes.hpp"
#include "storage/lanes.hpp"

namespace mayfly {
namespace {

constexpr int kSumDigits = 4;

// The processor's own prefetching stops at the end of each page.
constexpr size_t kPrefetchDistance = 4096;

[[gnu::always_inline]] inline uint64_t ones_in_lane(const WordLane& lane) {
  return __builtin_popcountll(lane[0]) + __builtin_popcountll(lane[1]) +
         __builtin_popcountll(lane[2]) + __builtin_popcountll(lane[3]);
}

// Adds 2^Digits lanes to the lowest `Digits` digits of the sums.
template <int Digits>
[[gnu::always_inline]] inline void add_lanes(const char* from, WordLane* digits, WordLane& carry) {
  if constexpr (Digits == 0) {
    load_lane(carry, from);
  } else {
    WordLane left;
    WordLane right;
    add_lanes<Digits - 1>(from, digits, left);
    add_lanes<Digits - 1>(from + (kLaneBytes << (Digits - 1)), digits, right);
    WordLane& digit = digits[Digits - 1];
    const WordLane odd = left ^ right;
    carry = (left & right) | (odd & digit);
    digit ^= odd;
  }
}

MAYFLY_VECTORISED uint64_t ones_in(const char* bytes, size_t size) {
  constexpr size_t kBlockBytes = kLaneBytes << kSumDigits;
  uint64_t ones = 0;
  size_t done = 0;
  if (size >= kBlockBytes) {
    WordLane digits[kSumDigits] = {};
    for (; done + kBlockBytes <= size; done += kBlockBytes) {
      const size_t ahead = done + kPrefetchDistance;
      if (ahead + kBlockBytes <= size) prefetch_lines(bytes + ahead, kBlockBytes);
      WordLane carry;
      add_lanes<kSumDigits>(bytes + done, digits, carry);
      ones += ones_in_lane(carry);
    }
    for (int digit = kSumDigits - 1; digit >= 0; --digit) {
      ones = 2 * ones + ones_in_lane(digits[digit]);
    }
  }
  for (; done + 8 <= size; done += 8) ones += __builtin_popcountll(load<uint64_t>(bytes + done));
  for (; done < size; ++done) ones += __builtin_popcount(load<uint8_t>(bytes + done));
  return ones;
}

// How many bytes at the start equal those of `filler`, which are all the same.
MAYFLY_VECTORISED size_t run_length(const char* bytes, size_t size, uint64_t filler) {
  constexpr size_t kBlockBytes = 4 * kLaneBytes;
  size_t done = 0;
  for (; done + kBlockBytes <= size; done += kBlockBytes) {
    WordLane strays{};
#pragma GCC unroll 4
    for (size_t offset = 0; offset < kBlockBytes; offset += kLaneBytes) {
      WordLane lane;
      load_lane(lane, bytes + done + offset);
      strays |= lane ^ filler;
    }
    if ((strays[0] | strays[1] | strays[2] | strays[3]) != 0) break;
  }
  while (done + 8 <= size && load<uint64_t>(bytes + done) == filler) done += 8;
  while (done < size && bytes[done] == static_cast<char>(filler)) ++done;
  return done;
}

// The bytes that a range touches, and the bits of the first and the last that lie outside it.
struct Cover {
  Cover(std::string_view all, BitRange range)
      : bytes(all.substr(range.begin / 8, (range.end + 7) / 8 - range.begin / 8)),
        before(static_cast<uint8_t>(0xff00 >> range.begin % 8)),
        after(static_cast<uint8_t>(0x7f >> (range.end - 1) % 8)) {}

  std::string_view bytes;
  uint8_t before;
  uint8_t after;
};

template <bool IsWhole>
[[gnu::always_inline]] inline void load_padded(WordLane& lane, std::string_view source,
                                               size_t offset) {
  if (IsWhole || offset + kLaneBytes <= source.size()) return load_lane(lane, &source[offset]);
  char padded[kLaneBytes] = {};
  if (offset < source.size()) copy_bytes(source.substr(offset), padded);
  load_lane(lane, padded);
}

// Each operation needs few of these tallies, and the compiler drops the rest.
template <BitOperation Operation, bool IsWhole>
[[gnu::always_inline]] inline void combine_lane(std::span<const std::string_view> sources,
                                                size_t offset, WordLane& result) {
  WordLane first;
  load_padded<IsWhole>(first, sources.front(), offset);
  WordLane all = first;
  WordLane odd = first;
  WordLane others{};
  WordLane repeated{};
  for (const std::string_view& source : sources.subspan(1)) {
    WordLane lane;
    load_padded<IsWhole>(lane, source, offset);
    repeated |= odd & lane;
    all &= lane;
    odd ^= lane;
    others |= lane;
  }
  using enum BitOperation;
  if constexpr (Operation == All) result = all;
  if constexpr (Operation == Any) result = first | others;
  if constexpr (Operation == Odd) result = odd;
  if constexpr (Operation == ExactlyOne) result = odd & ~repeated;
  if constexpr (Operation == NotFirst) result = ~first;
  if constexpr (Operation == FirstOnly) result = first & ~others;
  if constexpr (Operation == OthersOnly) result = others & ~first;
  if constexpr (Operation == FirstAndOthers) result = first & others;
}

template <BitOperation Operation>
[[gnu::always_inline]] inline void combine_all(std::span<const std::string_view> sources,
                                               std::span<char> result) {
  size_t shortest = result.size();
  for (const std::string_view source : sources) shortest = std::min(shortest, source.size());

  size_t offset = 0;
  for (; offset + kLaneBytes <= shortest; offset += kLaneBytes) {
    WordLane lane;
    combine_lane<Operation, true>(sources, offset, lane);
    std::memcpy(&result[offset], &lane, kLaneBytes);
  }
  for (; offset < result.size(); offset += kLaneBytes) {
    WordLane lane;
    combine_lane<Operation, false>(sources, offset, lane);
    const size_t size = std::min(kLaneBytes, result.size() - offset);
    copy_bytes({reinterpret_cast<const char*>(&lane), size}, &result[offset]);
  }
}

// Two sources are the usual case. A local copy tells the compiler how many there are, and that
// writing the result cannot move them.
template <BitOperation Operation>
[[gnu::always_inline]] inline void combine_as(std::span<const std::string_view> sources,
                                              std::span<char> result) {
  if (sources.size() != 2) return combine_all<Operation>(sources, result);
  combine_all<Operation>(std::array{sources[0], sources[1]}, result);
}

MAYFLY_VECTORISED void combine(BitOperation operation, std::span<const std::string_view> sources,
                               std::span<char> result) {
  using enum BitOperation;
  // clang-format off
  switch (operation) {
    case All: return combine_as<All>(sources, result);
    case Any: return combine_as<Any>(sources, result);
    case Odd: return combine_as<Odd>(sources, result);
    case ExactlyOne: return combine_as<ExactlyOne>(sources, result);
    case NotFirst: return combine_as<NotFirst>(sources, result);
    case FirstOnly: return combine_as<FirstOnly>(sources, result);
    case OthersOnly: return combine_as<OthersOnly>(sources, result);
    case FirstAndOthers: return combine_as<FirstAndOthers>(sources, result);
  }
  // clang-format on
}

// A field touches up to nine bytes, which are handled as one number.
using Window = __uint128_t;

Window window_of(BitField field, std::string_view bytes) {
  Window window = 0;
  for (size_t index = field.offset / 8; index < field.end_byte(); ++index) {
    window = window << 8 | (index < bytes.size() ? static_cast<uint8_t>(bytes[index]) : 0);
  }
  return window;
}

uint64_t bits_after(BitField field) {
  return field.end_byte() * 8 - field.offset - field.width;
}

uint64_t mask_of(BitField field) {
  return UINT64_MAX >> (64 - field.width);
}

}  // namespace

uint64_t count_ones(std::string_view bytes, BitRange range) {
  const Cover cover(bytes, range);
  const char outside[] = {static_cast<char>(cover.bytes.front() & cover.before),
                          static_cast<char>(cover.bytes.back() & cover.after)};
  return ones_in(cover.bytes.data(), cover.bytes.size()) - ones_in(outside, sizeof outside);
}

std::optional<uint64_t> find_bit(std::string_view bytes, BitRange range, bool wanted) {
  const Cover cover(bytes, range);
  const uint64_t filler = wanted ? 0 : UINT64_MAX;
  size_t index = 0;
  auto matches = static_cast<uint8_t>((cover.bytes.front() ^ filler) & ~cover.before);
  if (matches == 0) {
    index = 1 + run_length(cover.bytes.data() + 1, cover.bytes.size() - 1, filler);
    if (index == cover.bytes.size()) return std::nullopt;
    matches = static_cast<uint8_t>(cover.bytes[index] ^ filler);
  }
  const uint64_t position = (range.begin / 8 + index) * 8 + std::countl_zero(matches);
  return position < range.end ? std::optional(position) : std::nullopt;
}

void combine_bits(BitOperation operation, std::span<const std::string_view> sources,
                  std::span<char> result) {
  combine(operation, sources, result);
}

uint64_t BitField::read(std::string_view bytes) const {
  return static_cast<uint64_t>(window_of(*this, bytes) >> bits_after(*this)) & mask_of(*this);
}

void BitField::write(std::span<char> bytes, uint64_t value) const {
  Window window = window_of(*this, {bytes.data(), bytes.size()});
  const uint64_t shift = bits_after(*this);
  window = (window & ~(Window{mask_of(*this)} << shift)) | Window{value & mask_of(*this)} << shift;
  for (size_t index = end_byte(); index > offset / 8; window >>= 8) {
    bytes[--index] = static_cast<char>(window);
  }
}

}  // namespace mayfly
