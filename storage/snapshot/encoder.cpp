#include "storage/snapshot/encoder.hpp"

#include <liblzf/lzf.h>

namespace mayfly::rdb {
namespace {

// LZF seldom gains on less, and trying costs more than all the rest of saving a key.
constexpr size_t kMinCompressedBytes = 64;

// The lengths of a compressed string take about this much more.
constexpr unsigned kMinGainBytes = 4;

}  // namespace

void Encoder::length(uint64_t length) {
  if (length < kLength14) return little_endian(static_cast<uint8_t>(length));
  if (length < 1 << 14) {
    return little_endian(std::byteswap(static_cast<uint16_t>(kLength14 << 8 | length)));
  }
  if (length <= UINT32_MAX) {
    little_endian(kLength32);
    return little_endian(std::byteswap(static_cast<uint32_t>(length)));
  }
  little_endian(kLength64);
  big_endian(length);
}

void Encoder::string(std::string_view string) {
  if (string.size() >= kMinCompressedBytes && compresses_ && try_compressing(string)) return;
  length(string.size());
  bytes(string);
}

bool Encoder::try_compressing(std::string_view string) {
  const auto size = static_cast<unsigned>(string.size());
  if (compressed_.size() < size) compressed_.resize(size);
  const unsigned packed_size =
      lzf_compress(string.data(), size, compressed_.data(), size - kMinGainBytes);
  if (packed_size == 0) return false;
  little_endian(kCompressed);
  length(packed_size);
  length(size);
  bytes({compressed_.data(), packed_size});
  return true;
}

void Encoder::finish() {
  flush();
  little_endian(checksum_);
  flush();
}

void Encoder::overflow(std::string_view bytes) {
  flush();
  emit(bytes);
}

void Encoder::flush() {
  emit({buffer_.get(), cursor_});
  cursor_ = buffer_.get();
}

void Encoder::emit(std::string_view bytes) {
  checksum_ = extend_checksum(checksum_, bytes);
  sink_(bytes);
}

}  // namespace mayfly::rdb
