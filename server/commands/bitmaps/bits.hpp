// A string as a row of bits. Bit 0 is the most significant one of the first byte.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace mayfly {

// From `begin` up to but not including `end`. It is not empty, and lies within its string.
struct BitRange {
  uint64_t begin;
  uint64_t end;
};

uint64_t count_ones(std::string_view bytes, BitRange range);

std::optional<uint64_t> find_bit(std::string_view bytes, BitRange range, bool wanted);

// Which bits of the sources make a bit of the result.
enum class BitOperation : uint8_t {
  All,
  Any,
  Odd,
  ExactlyOne,
  NotFirst,
  FirstOnly,
  OthersOnly,
  FirstAndOthers,
};

// Fills `result`, which overlaps no source. There is at least one, and short ones end in zeros.
void combine_bits(BitOperation operation, std::span<const std::string_view> sources,
                  std::span<char> result);

// From 1 to 64 adjacent bits, which hold a big-endian number.
struct BitField {
  uint64_t offset;
  unsigned width;

  // The size of the shortest string that holds it.
  size_t end_byte() const { return (offset + width + 7) / 8; }

  // Bits past the end of `bytes` are zeros.
  uint64_t read(std::string_view bytes) const;

  // Stores the low bits of `value`. `bytes` must reach to end_byte().
  void write(std::span<char> bytes, uint64_t value) const;
};

}  // namespace mayfly
