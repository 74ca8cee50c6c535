#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "protocol/bytes.hpp"
#include "storage/snapshot/format.hpp"

namespace mayfly::rdb {

// Reads the numbers and strings of the format. It trusts no length: whatever would go past the end
// throws DataError before anything is allocated for it.
class Decoder {
 public:
  // Gives the next bytes, which last until it is called again. None at the end.
  using Source = std::function<std::string_view()>;

  explicit Decoder(std::string_view bytes) : whole_(bytes), rest_(bytes), size_(bytes.size()) {}
  Decoder(Source source, uint64_t size) : source_(std::move(source)), size_(size) {}

  uint64_t offset() const { return passed_ + whole_.size() - rest_.size(); }
  uint64_t size() const { return size_; }
  bool done() const { return offset() >= size_; }

  // Of all that has been read.
  uint64_t checksum() const;

  // The view lasts until the next read, or if there is no Source, as long as the input.
  std::string_view bytes(size_t count) {
    if (count > rest_.size()) [[unlikely]] {
      return copy(count, spill_);
    }
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  // As many as are at hand, up to `limit`, without taking them. Some, unless done().
  std::string_view peek(size_t limit = SIZE_MAX);

  uint8_t byte() { return little_endian<uint8_t>(); }
  Tag tag() { return Tag{byte()}; }

  template <class Number>
  Number little_endian() {
    return load<Number>(bytes(sizeof(Number)).data());
  }
  uint64_t big_endian(size_t width);
  int64_t signed_integer(size_t width);

  uint64_t length() { return length_after(byte()); }
  uint64_t length_after(uint8_t first) { return first < kLength14 ? first : long_length(first); }

  // Returns a view of `room`.
  std::string_view string(std::string& room);

  // The same, but if there is no Source, it may be a view of the input.
  std::string_view borrow_string(std::string& room) {
    if (source_ || rest_.empty() || static_cast<uint8_t>(rest_.front()) > kLength64)
      return string(room);
    return bytes(length());
  }

 private:
  uint64_t long_length(uint8_t first);
  std::string_view copy(uint64_t count, std::string& room);
  std::string_view decompress(std::string& room);

  Source source_;
  std::string_view whole_;  // The source's latest piece,
  std::string_view rest_;   // and what is unread of it.
  uint64_t size_;
  uint64_t passed_ = 0;  // In earlier pieces.
  uint64_t passed_checksum_ = 0;
  std::string spill_;
};

}  // namespace mayfly::rdb
