// The request parser gives the same requests, and the same complaint, however the bytes are split.
// The first byte of an input chooses the limits and the size of the pieces.
#include <algorithm>
#include <ranges>

#include "fuzz/request_lines.hpp"
#include "fuzz/request_source.hpp"
#include "protocol/input_buffer.hpp"
#include "protocol/request_parser.hpp"
#include "protocol/words.hpp"

namespace mayfly::test {
namespace {

struct ParsedStream {
  std::vector<Request> requests;
  size_t consumed = 0;
  RequestParser::Status ending = RequestParser::Status::Incomplete;
  std::string error;

  bool operator==(const ParsedStream&) const = default;
};

// Pieces grow with the offset, so that a long line is not searched thousands of times.
ParsedStream parse_in_pieces(std::string_view bytes, const RequestLimits& limits, size_t piece) {
  ParsedStream parsed;
  RequestParser parser;
  ParseProgress progress;
  InputBuffer buffer;
  for (size_t offset = 0; offset < bytes.size();) {
    if (offset % 3 == 0 && buffer.is_oversized()) buffer.shrink();
    const std::span<char> room = buffer.prepare(progress.declared_bytes);
    const size_t count =
        bytes.copy(room.data(), std::min(room.size(), piece + offset / 16), offset);
    require(count > 0, "the buffer has no room");
    buffer.commit(count);
    offset += count;

    // In a block of its own size, a read past the end shows.
    const std::vector<char> block(std::from_range, buffer.unread());
    for (std::string_view rest(block); true;) {
      ArgumentBuffer arguments;
      const auto [status, size] = parser.parse(rest, limits, progress, arguments);
      if (status == RequestParser::Status::Incomplete) break;
      if (status != RequestParser::Status::Complete) {
        parsed.ending = status;
        parsed.error = parser.error();
        return parsed;
      }
      require(size > 0 && size <= rest.size(), "a request has {} of {} bytes", size, rest.size());
      parsed.requests.emplace_back(arguments.views.begin(), arguments.views.end());
      parsed.consumed += size;
      rest.remove_prefix(size);
      buffer.consume(size);
    }
  }
  return parsed;
}

void check_requests(std::string_view input) {
  if (input.empty()) return;
  const auto choice = static_cast<uint8_t>(input.front());
  input.remove_prefix(1);
  const RequestLimits limits{(choice & 1) != 0 ? 100 : UINT32_MAX, (choice & 2) == 0};
  const ParsedStream whole = parse_in_pieces(input, limits, input.size());
  const ParsedStream split = parse_in_pieces(input, limits, 1 + choice / 4);
  require(whole == split, "whole: {} requests, {}; in pieces: {} requests, {}",
          whole.requests.size(), quote(whole.error), split.requests.size(), quote(split.error));

  for (const Request& request : whole.requests | std::views::take(4)) {
    const std::string bytes = encode_request(request);
    require(parse_in_pieces(bytes, {UINT32_MAX}, bytes.size()).requests == std::vector(1, request),
            "{} changes when it is encoded and parsed", render(request));
    require(split_words(format_lines({&request, 1})) == request,
            "{} changes when it is quoted and split", render(request));
  }
}

std::string invent_requests(Dice& dice) {
  constexpr std::string_view kOddStarts[] = {
      "*", "*1\r\n$", "*-1\r\n", "*0\r\n", "GET / HTTP/1.1\r\n", "'a\\'' \"\\x4", "\r\n"};
  std::string input = random_bytes(dice, 1);
  for (const Request& request : RequestSource::instance().related(dice, 1 + dice.below(3))) {
    input += dice.one_in(3) ? format_lines({&request, 1}) : encode_request(request);
  }
  if (dice.one_in(4)) input += pick(dice, kOddStarts);
  if (dice.one_in(4)) input += random_integer(dice) + "\r\n";
  if (dice.one_in(64)) input.append(RequestLimits::kMaxLineBytes - dice.below(4), '1') += "\r\n";
  return input;
}

}  // namespace

const Target kRequestsTarget{"requests", 70'000, check_requests, invent_requests};

}  // namespace mayfly::test
