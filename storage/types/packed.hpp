// The packed form, in which a small collection lies inside its entry: byte strings end to end, each
// after its length. A length takes seven bits a byte, low bits first, so nearly always one byte.
#pragma once

#include <cstdint>
#include <string_view>

#include "protocol/bytes.hpp"

namespace mayfly {

// Every operation on a packed collection reads or moves it all, which stays quick up to here.
inline constexpr size_t kMaxPackedCount = 128;
inline constexpr size_t kMaxPackedBytes = 4096;

constexpr bool fits_packed(size_t count, size_t bytes) {
  return count <= kMaxPackedCount && bytes <= kMaxPackedBytes;
}

constexpr size_t varint_size(uint64_t value) {
  size_t size = 1;
  while ((value >>= 7) != 0) ++size;
  return size;
}

// These two writers return the end of what they wrote.
inline char* write_varint(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

inline char* write_packed(char* out, std::string_view item) {
  return copy_bytes(item, write_varint(out, item.size()));
}

constexpr size_t packed_size(std::string_view item) {
  return varint_size(item.size()) + item.size();
}

// Reads what those writers wrote, and so checks nothing.
class PackedReader {
 public:
  explicit PackedReader(std::string_view bytes)
      : position_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool done() const { return position_ == end_; }
  const char* position() const { return position_; }

  uint64_t varint() {
    uint64_t value = static_cast<uint8_t>(*position_++);
    if (value < 0x80) [[likely]] {
      return value;
    }
    value &= 0x7f;
    for (unsigned shift = 7;; shift += 7) {
      const auto byte = static_cast<uint8_t>(*position_++);
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
  }

  std::string_view item() {
    const size_t size = varint();
    position_ += size;
    return {position_ - size, size};
  }

 private:
  const char* position_;
  const char* end_;
};

}  // namespace mayfly
