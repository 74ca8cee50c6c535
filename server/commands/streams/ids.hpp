// Stream IDs as clients write and read them.
#pragma once

#include <array>
#include <charconv>
#include <optional>
#include <string_view>

#include "protocol/request_parser.hpp"
#include "storage/types/stream_id.hpp"

namespace mayfly {

// Reads "milliseconds-sequence", or the milliseconds alone.
std::optional<StreamId> parse_stream_id(std::string_view text, uint64_t missing_sequence = 0);

// The same, or the command fails.
StreamId to_stream_id(std::string_view text, uint64_t missing_sequence = 0);

// Also reads "-" and "+", as the lowest ID and the highest.
StreamId to_stream_bound(std::string_view text, uint64_t missing_sequence = 0);

// The first and the last ID inside an interval, whose bounds a leading "(" leaves out.
StreamId to_interval_start(std::string_view text);
StreamId to_interval_end(std::string_view text);

// Fails unless all are IDs, so that a command can then read them as it changes the data.
void check_stream_ids(Arguments texts);

// An ID's text, held on the stack.
class StreamIdText {
 public:
  explicit StreamIdText(StreamId id) {
    char* out = std::to_chars(text_.data(), text_.data() + kMaxDigits, id.milliseconds).ptr;
    *out++ = '-';
    size_ = std::to_chars(out, out + kMaxDigits, id.sequence).ptr - text_.data();
  }

  operator std::string_view() const { return {text_.data(), std::min(size_, text_.size())}; }

 private:
  static constexpr size_t kMaxDigits = 20;

  std::array<char, 2 * kMaxDigits + 1> text_;
  size_t size_;
};

}  // namespace mayfly
