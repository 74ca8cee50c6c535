#include "server/commands/streams/ids.hpp"

#include <cerrno>
#include <cstdlib>
#include <string>

#include "protocol/numbers.hpp"
#include "server/dispatch/command_error.hpp"

namespace mayfly {
namespace {

constexpr size_t kMaxIdBytes = 127;

// Redis also takes what strtoull does, such as " 1" and "+1", except for a plain negative number.
[[gnu::cold]] std::optional<uint64_t> parse_unusual_part(std::string_view text) {
  if (parse_integer(text)) return std::nullopt;
  const std::string terminated(text);
  char* stop = nullptr;
  errno = 0;
  const uint64_t value = std::strtoull(terminated.c_str(), &stop, 10);
  if (errno != 0 || stop == terminated.c_str() || *stop != '\0') return std::nullopt;
  return value;
}

std::optional<uint64_t> parse_part(std::string_view text) {
  uint64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc{} && stop == end ? value : parse_unusual_part(text);
}

bool is_exclusive(std::string_view bound) {
  return bound.size() > 1 && bound.front() == '(';
}

}  // namespace

std::optional<StreamId> parse_stream_id(std::string_view text, uint64_t missing_sequence) {
  if (text.size() > kMaxIdBytes) return std::nullopt;
  const size_t dash = text.find('-');
  auto milliseconds = parse_part(text.substr(0, dash));
  const auto sequence = dash == text.npos ? missing_sequence : parse_part(text.substr(dash + 1));
  if (!milliseconds || !sequence) return std::nullopt;
  return StreamId{*milliseconds, *sequence};
}

StreamId to_stream_id(std::string_view text, uint64_t missing_sequence) {
  auto id = parse_stream_id(text, missing_sequence);
  if (!id) fail("ERR Invalid stream ID specified as stream command argument");
  return *id;
}

StreamId to_stream_bound(std::string_view text, uint64_t missing_sequence) {
  if (text == "-") return StreamId::min();
  if (text == "+") return StreamId::max();
  return to_stream_id(text, missing_sequence);
}

StreamId to_interval_start(std::string_view text) {
  if (!is_exclusive(text)) return to_stream_bound(text);
  const auto id = to_stream_id(text.substr(1)).successor();
  if (!id) fail("ERR invalid start ID for the interval");
  return *id;
}

StreamId to_interval_end(std::string_view text) {
  if (!is_exclusive(text)) return to_stream_bound(text, UINT64_MAX);
  const auto id = to_stream_id(text.substr(1), UINT64_MAX).predecessor();
  if (!id) fail("ERR invalid end ID for the interval");
  return *id;
}

void check_stream_ids(Arguments texts) {
  for (const std::string_view text : texts) to_stream_id(text);
}

}  // namespace mayfly
