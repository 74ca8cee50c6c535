#include "protocol/reply_writer.hpp"

#include <algorithm>

namespace mayfly {

void ReplyWriter::verbatim(std::string_view text) {
  if (!is_resp3()) return bulk(text);
  constexpr std::string_view kFormat = "txt:";
  header('=', static_cast<int64_t>(kFormat.size() + text.size()));
  literal(kFormat);
  buffer_.append(text);
  literal("\r\n");
}

void ReplyWriter::line(char type, std::string_view text) {
  literal({&type, 1});
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, OutputBuffer::kMaxReserveBytes);
    buffer_.commit(std::replace_copy_if(
        piece.begin(), piece.end(), buffer_.reserve(piece.size()),
        [](char c) { return c == '\r' || c == '\n'; }, ' '));
    text.remove_prefix(piece.size());
  }
  literal("\r\n");
}

void ReplyWriter::shared_bulk(std::shared_ptr<const char> bytes, size_t size) {
  header('$', static_cast<int64_t>(size));
  buffer_.append_shared(std::move(bytes), size);
  literal("\r\n");
}

void ReplyWriter::long_bulk(std::string_view bytes) {
  header('$', static_cast<int64_t>(bytes.size()));
  buffer_.append(bytes);
  literal("\r\n");
}

}  // namespace mayfly
