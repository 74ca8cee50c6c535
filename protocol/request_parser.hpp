// Splits a client's bytes into requests: RESP arrays of bulk strings, or inline lines of words.
#pragma once

#include <cstdint>
#include <forward_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mayfly {

using Arguments = std::span<const std::string_view>;

struct RequestLimits {
  static constexpr size_t kMaxLineBytes = 64 * 1024;
  static constexpr int64_t kMaxArguments = INT32_MAX;
  static constexpr int64_t kMaxArgumentsBeforeAuth = 10;
  static constexpr int64_t kMaxBulkBytesBeforeAuth = 16 * 1024;

  int64_t max_bulk_bytes = 0;
  bool authenticated = true;
};

// How much of an unfinished request is known to be well formed, so that each new piece of it costs
// time for that piece alone. It belongs to one request: start every other with a fresh one.
struct ParseProgress {
  size_t checked_bytes = 0;
  int64_t missing_arguments = 0;
  size_t declared_bytes = 0;  // The request is at least this long, if its client is honest.
};

// The arguments of one or more requests, end to end. They are views into the parsed input, except
// for inline words, which are kept here.
struct ArgumentBuffer {
  std::vector<std::string_view> views;
  std::forward_list<std::string> inline_words;

  void clear() {
    views.clear();
    inline_words.clear();
  }
};

class RequestParser {
 public:
  enum class Status {
    Complete,
    Incomplete,
    Malformed,
    Http,  // A web page can make a browser send commands to any port, in the body of a request.
  };

  struct Result {
    Status status;
    size_t size = 0;  // Of a complete request, in bytes.
  };

  // Parses the request at the front of `input`. A complete one has its arguments, of which there
  // may be none, appended to `arguments`; any other may leave some behind there.
  Result parse(std::string_view input, const RequestLimits& limits, ParseProgress& progress,
               ArgumentBuffer& arguments);

  // What was wrong with the last malformed request.
  const std::string& error() const { return error_; }

 private:
  template <class Sink>
  Result parse_bulks(std::string_view input, const RequestLimits& limits, ParseProgress& progress,
                     Sink sink);
  Result parse_inline(std::string_view input, ArgumentBuffer& arguments);
  Result reject(std::string_view reason);

  std::string error_;
};

}  // namespace mayfly
