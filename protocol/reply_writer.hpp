#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include "protocol/bytes.hpp"
#include "protocol/numbers.hpp"
#include "protocol/output_buffer.hpp"

namespace mayfly {

enum class Protocol : uint8_t { Resp2 = 2, Resp3 = 3 };

// Encodes replies. Callers speak in RESP3's types, and a RESP2 client gets the nearest it has.
// An aggregate is its header followed by that many replies (for a map, that many pairs).
class ReplyWriter {
 public:
  OutputBuffer& buffer() { return buffer_; }
  const OutputBuffer& buffer() const { return buffer_; }

  Protocol protocol() const { return protocol_; }
  void set_protocol(Protocol protocol) { protocol_ = protocol; }
  bool is_resp3() const { return protocol_ == Protocol::Resp3; }

  void ok() { literal("+OK\r\n"); }
  void queued() { literal("+QUEUED\r\n"); }
  void null() { literal(is_resp3() ? "_\r\n" : "$-1\r\n"); }
  void null_array() { literal(is_resp3() ? "_\r\n" : "*-1\r\n"); }

  // Line breaks in `text` become spaces. An error starts with its code, such as "ERR".
  void status(std::string_view text) { line('+', text); }
  void error(std::string_view text) { line('-', text); }

  template <std::integral Integer>
  void integer(Integer value) {
    header(':', static_cast<int64_t>(value));
  }

  void bulk(std::string_view bytes) {
    if (bytes.size() > kShortBulkBytes) return long_bulk(bytes);
    char* out = buffer_.reserve(kMaxHeaderBytes + bytes.size() + 2);
    out = write_header(out, '$', static_cast<int64_t>(bytes.size()));
    buffer_.commit(copy_bytes("\r\n", copy_bytes(bytes, out)));
  }

  // As OutputBuffer::append_shared(). A shorter string is cheaper to copy.
  static constexpr size_t kMinSharedBytes = 16 * 1024;
  void shared_bulk(std::shared_ptr<const char> bytes, size_t size);

  template <class... Strings>
  void bulks(const Strings&... strings) {
    (bulk(strings), ...);
  }

  // An entry of a map.
  template <std::integral Integer>
  void field(std::string_view name, Integer value) {
    bulk(name);
    integer(value);
  }

  // A floating-point number, given as text or as a value.
  void decimal(std::string_view digits) { is_resp3() ? line(',', digits) : bulk(digits); }
  void decimal(double value) { decimal(DoubleText(value)); }

  // Text that a client should show as it is.
  void verbatim(std::string_view text);

  void array(size_t count) { header('*', static_cast<int64_t>(count)); }
  void set(size_t count) { header(is_resp3() ? '~' : '*', static_cast<int64_t>(count)); }
  void push(size_t count) { header(is_resp3() ? '>' : '*', static_cast<int64_t>(count)); }
  void map(size_t pairs) {
    is_resp3() ? header('%', static_cast<int64_t>(pairs)) : array(2 * pairs);
  }

  template <class Strings>
  void bulk_array(const Strings& strings) {
    array(strings.size());
    for (const auto& bytes : strings) bulk(bytes);
  }

 private:
  static constexpr size_t kMaxHeaderBytes = 1 + IntegerText::kMaxSize + 2;
  static constexpr size_t kShortBulkBytes = OutputBuffer::kMaxReserveBytes - kMaxHeaderBytes - 2;

  static char* write_header(char* out, char type, int64_t number) {
    *out++ = type;
    if (number >= 0 && number < 100) [[likely]] {
      const auto small = static_cast<unsigned>(number);
      if (small >= 10) *out++ = static_cast<char>('0' + small / 10);
      *out++ = static_cast<char>('0' + small % 10);
    } else {
      out = write_integer(out, number);
    }
    return copy_bytes("\r\n", out);
  }

  void header(char type, int64_t number) {
    buffer_.commit(write_header(buffer_.reserve(kMaxHeaderBytes), type, number));
  }
  void literal(std::string_view bytes) {
    buffer_.commit(copy_bytes(bytes, buffer_.reserve(bytes.size())));
  }
  void line(char type, std::string_view text);
  void long_bulk(std::string_view bytes);

  OutputBuffer buffer_;
  Protocol protocol_ = Protocol::Resp2;
};

}  // namespace mayfly
