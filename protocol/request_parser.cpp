// A request that has arrived whole is parsed in one pass, into views. One that arrives in pieces is
// only checked piece by piece, and parsed once more when it is whole. So nothing is stored for an
// unfinished request but its bytes, whatever lengths it declares.
#include "protocol/request_parser.hpp"

#include "protocol/ascii.hpp"
#include "protocol/numbers.hpp"
#include "protocol/words.hpp"

namespace mayfly {
namespace {

constexpr std::string_view kLineEnd = "\r\n";

// A line such as "$32\r\n".
struct Header {
  enum class State { Valid, Unfinished, TooLong, NotANumber };

  State state;
  uint32_t size = 0;
  int64_t number = 0;
};

bool is_line_end(const char* bytes) {
  return std::string_view(bytes, 2) == kLineEnd;
}

[[gnu::noinline]] Header read_any_header(std::string_view input) {
  const size_t end = input.substr(0, RequestLimits::kMaxLineBytes).find('\r');
  if (end == std::string_view::npos && input.size() > RequestLimits::kMaxLineBytes) {
    return {Header::State::TooLong};
  }
  if (end == std::string_view::npos || end + 1 == input.size()) return {Header::State::Unfinished};
  const auto number = parse_integer(input.substr(1, end - 1));
  if (!number || !is_line_end(&input[end])) return {Header::State::NotANumber};
  return {Header::State::Valid, static_cast<uint32_t>(end + 2), *number};
}

// Nearly every header has one or two digits.
inline Header read_header(std::string_view input) {
  if (input.size() >= 5 && is_digit(input[1])) [[likely]] {
    const int first = input[1] - '0';
    if (is_line_end(&input[2])) return {Header::State::Valid, 4, first};
    if (first != 0 && is_digit(input[2]) && is_line_end(&input[3])) {
      return {Header::State::Valid, 5, first * 10 + (input[2] - '0')};
    }
  }
  return read_any_header(input);
}

// Knows HTTP by a request line such as "GET /path HTTP/1.1", or by the header that all clients
// send.
bool is_http(std::string_view line) {
  constexpr std::array<std::string_view, 9> kMethods = {
      "GET", "HEAD", "PUT", "DELETE", "OPTIONS", "PATCH", "TRACE", "CONNECT", "PRI"};
  const std::string_view first = line.substr(0, line.find_first_of(" \r"));
  if (equals_ignoring_case(first, "post") || equals_ignoring_case(first, "host:")) return true;
  return std::ranges::contains(kMethods, first) && line.contains(" HTTP/");
}

}  // namespace

RequestParser::Result RequestParser::parse(std::string_view input, const RequestLimits& limits,
                                           ParseProgress& progress, ArgumentBuffer& arguments) {
  if (input.empty()) return {Status::Incomplete};
  if (input.front() != '*') return parse_inline(input, arguments);

  if (progress.missing_arguments > 0) {
    const Result checked = parse_bulks(input, limits, progress, [](const char*, size_t) {});
    if (checked.status != Status::Complete) return checked;
  }

  const Header header = read_header(input);
  if (header.state == Header::State::Unfinished) return {Status::Incomplete};
  if (header.state == Header::State::TooLong) return reject("too big mbulk count string");
  if (header.state == Header::State::NotANumber || header.number > RequestLimits::kMaxArguments) {
    return reject("invalid multibulk length");
  }
  if (!limits.authenticated && header.number > RequestLimits::kMaxArgumentsBeforeAuth) {
    return reject("unauthenticated multibulk length");
  }
  progress = {.checked_bytes = header.size, .missing_arguments = header.number};
  return parse_bulks(input, limits, progress, [&](const char* bytes, size_t size) {
    arguments.views.emplace_back(bytes, size);
  });
}

template <class Sink>
RequestParser::Result RequestParser::parse_bulks(std::string_view input,
                                                 const RequestLimits& limits,
                                                 ParseProgress& progress, Sink sink) {
  std::string_view rest = input.substr(progress.checked_bytes);
  for (int64_t missing = progress.missing_arguments; missing > 0; --missing) {
    const auto wait_for = [&](size_t bulk_bytes) {
      const size_t checked = input.size() - rest.size();
      progress = {checked, missing, checked + bulk_bytes};
      return Result{Status::Incomplete};
    };
    if (rest.empty()) return wait_for(0);
    if (rest.front() != '$') return reject(std::string("expected '$', got '") + rest[0] + "'");

    const Header header = read_header(rest);
    if (header.state == Header::State::Unfinished) return wait_for(0);
    if (header.state == Header::State::TooLong) return reject("too big bulk count string");
    if (header.state == Header::State::NotANumber || header.number < 0 ||
        header.number > limits.max_bulk_bytes) {
      return reject("invalid bulk length");
    }
    if (!limits.authenticated && header.number > RequestLimits::kMaxBulkBytesBeforeAuth) {
      return reject("unauthenticated bulk length");
    }

    const size_t end = header.size + header.number;
    if (rest.size() < end + kLineEnd.size()) return wait_for(end + kLineEnd.size());
    if (!is_line_end(&rest[end])) return reject("invalid bulk length");
    sink(&rest[header.size], header.number);
    rest.remove_prefix(end + kLineEnd.size());
  }
  progress = {};
  return {Status::Complete, input.size() - rest.size()};
}

RequestParser::Result RequestParser::parse_inline(std::string_view input,
                                                  ArgumentBuffer& arguments) {
  const size_t end = input.substr(0, RequestLimits::kMaxLineBytes + 1).find('\n');
  if (end == std::string_view::npos) {
    if (input.size() > RequestLimits::kMaxLineBytes) return reject("too big inline request");
    return {Status::Incomplete};
  }
  if (is_http(input.substr(0, end))) return {Status::Http};
  auto words = split_words(input.substr(0, end));
  if (!words) return reject("unbalanced quotes in request");
  for (std::string& word : *words) {
    arguments.views.emplace_back(arguments.inline_words.emplace_front(std::move(word)));
  }
  return {Status::Complete, end + 1};
}

[[gnu::cold]] RequestParser::Result RequestParser::reject(std::string_view reason) {
  error_ = reason;
  return {Status::Malformed};
}

}  // namespace mayfly
