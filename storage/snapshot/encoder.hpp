#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "protocol/bytes.hpp"
#include "storage/function_ref.hpp"
#include "storage/snapshot/format.hpp"

namespace mayfly::rdb {

// Writes the numbers and strings of the format, and hands them on in large pieces.
class Encoder {
 public:
  using Sink = FunctionRef<void(std::string_view)>;

  Encoder(Sink sink, bool compresses, size_t buffer_bytes)
      : sink_(sink),
        compresses_(compresses),
        buffer_(std::make_unique_for_overwrite<char[]>(buffer_bytes)),
        cursor_(buffer_.get()),
        end_(cursor_ + buffer_bytes) {}

  void bytes(std::string_view bytes) {
    if (bytes.size() > static_cast<size_t>(end_ - cursor_)) [[unlikely]] {
      return overflow(bytes);
    }
    cursor_ = copy_bytes(bytes, cursor_);
  }

  template <class Number>
  void little_endian(Number number) {
    bytes({reinterpret_cast<const char*>(&number), sizeof number});
  }
  void big_endian(uint64_t number) { little_endian(std::byteswap(number)); }
  void tag(Tag tag) { little_endian(tag); }

  void length(uint64_t length);
  void string(std::string_view string);

  // Adds the checksum of all that came before, and hands on the rest.
  void finish();

 private:
  void overflow(std::string_view bytes);
  void flush();
  void emit(std::string_view bytes);
  bool try_compressing(std::string_view string);

  Sink sink_;
  bool compresses_;
  std::unique_ptr<char[]> buffer_;
  char* cursor_;
  char* end_;
  uint64_t checksum_ = 0;
  std::string compressed_;
};

}  // namespace mayfly::rdb
