#include "storage/snapshot/decoder.hpp"

#include <liblzf/lzf.h>

#include "protocol/numbers.hpp"

namespace mayfly::rdb {
namespace {

constexpr uint64_t kMaxStringBytes = UINT32_MAX;

// LZF's longest match gives 264 bytes for 3.
constexpr uint64_t kMaxExpansion = 88;

[[noreturn]] void fail_at_end() {
  throw DataError("the data ends too soon");
}

}  // namespace

uint64_t Decoder::checksum() const {
  return extend_checksum(passed_checksum_, whole_.substr(0, whole_.size() - rest_.size()));
}

std::string_view Decoder::peek(size_t limit) {
  if (rest_.empty() && !done()) {
    passed_checksum_ = checksum();
    passed_ += whole_.size();
    whole_ = {};
    rest_ = whole_ = source_().substr(0, size_ - passed_);
    if (rest_.empty()) fail_at_end();
  }
  return rest_.substr(0, limit);
}

std::string_view Decoder::copy(uint64_t count, std::string& room) {
  if (count > size_ - offset()) fail_at_end();
  if (count > kMaxStringBytes) throw DataError("a string is 4 GB or longer");
  room.clear();
  room.reserve(count);
  while (room.size() < count) room += bytes(peek(count - room.size()).size());
  return room;
}

uint64_t Decoder::big_endian(size_t width) {
  uint64_t number = 0;
  for (const char each : bytes(width)) number = number << 8 | static_cast<uint8_t>(each);
  return number;
}

int64_t Decoder::signed_integer(size_t width) {
  int64_t top_aligned = 0;
  const size_t unused = sizeof top_aligned - width;
  std::memcpy(reinterpret_cast<char*>(&top_aligned) + unused, bytes(width).data(), width);
  return top_aligned >> (8 * unused);
}

uint64_t Decoder::long_length(uint8_t first) {
  if (first < kLength32) return static_cast<uint64_t>(first - kLength14) << 8 | byte();
  if (first > kLength64) throw DataError("a length is malformed");
  return big_endian(first == kLength32 ? 4 : 8);
}

std::string_view Decoder::string(std::string& room) {
  const uint8_t first = byte();
  if (first == kCompressed) return decompress(room);
  if (first >= kInteger8 && first <= kInteger32) {
    return room = IntegerText(signed_integer(size_t{1} << (first - kInteger8)));
  }
  const uint64_t size = length_after(first);
  return size <= rest_.size() ? room = bytes(size) : copy(size, room);
}

std::string_view Decoder::decompress(std::string& room) {
  const uint64_t packed_size = length();
  const uint64_t size = length();
  const std::string_view packed = bytes(packed_size);
  if (size > 0 && size <= std::min(kMaxStringBytes, kMaxExpansion * packed_size)) {
    room.resize(size);
    if (lzf_decompress(packed.data(), static_cast<unsigned>(packed_size), room.data(),
                       static_cast<unsigned>(size)) == size) {
      return room;
    }
  }
  throw DataError("a compressed string is malformed");
}

}  // namespace mayfly::rdb
