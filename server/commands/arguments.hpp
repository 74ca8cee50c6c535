// Reading a command's arguments. Whatever is wrong with one fails the command, in Redis's words.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "protocol/ascii.hpp"
#include "protocol/numbers.hpp"
#include "protocol/request_parser.hpp"
#include "server/dispatch/command_error.hpp"

namespace mayfly {

inline constexpr std::string_view kNotAnInteger = "ERR value is not an integer or out of range";
inline constexpr std::string_view kNotAFloat = "ERR value is not a valid float";

inline int64_t to_integer(std::string_view text, std::string_view error = kNotAnInteger) {
  auto value = parse_integer(text);
  if (!value) fail("{}", error);
  return *value;
}

// `error`, if given, replaces both the message for a non-integer and the one for the range.
int64_t to_integer_between(std::string_view text, int64_t low, int64_t high,
                           std::string_view error = {});

long double to_long_double(std::string_view text, std::string_view error = kNotAFloat);

inline double to_double(std::string_view text, std::string_view error = kNotAFloat) {
  auto value = parse_double(text);
  if (!value) fail("{}", error);
  return *value;
}

// Whether `word` is `keyword`, which is in upper case, in any letter case.
inline bool is_keyword(std::string_view word, std::string_view keyword) {
  if (word.size() != keyword.size()) return false;
  for (size_t i = 0; i < keyword.size(); ++i) {
    if (to_upper(word[i]) != keyword[i]) return false;
  }
  return true;
}

// True for the first keyword and false for the second. Anything else is a syntax error.
inline bool to_choice(std::string_view word, std::string_view first, std::string_view second) {
  if (is_keyword(word, first)) return true;
  if (!is_keyword(word, second)) fail_syntax();
  return false;
}

// A cursor over a command's options.
class Options {
 public:
  Options(Arguments arguments, size_t first) : rest_(arguments.subspan(first)) {}

  bool done() const { return rest_.empty(); }
  Arguments rest() const { return rest_; }

  // Takes the next word if it is `keyword` and at least `operands` more follow it.
  bool take(std::string_view keyword, size_t operands = 0) {
    if (rest_.size() <= operands || !is_keyword(rest_.front(), keyword)) return false;
    rest_ = rest_.subspan(1);
    return true;
  }

  // Takes the next word, whatever it is. A missing one is a syntax error.
  std::string_view next() {
    if (done()) fail_syntax();
    const std::string_view word = rest_.front();
    rest_ = rest_.subspan(1);
    return word;
  }

  Arguments next(size_t count) {
    if (count > rest_.size()) fail_syntax();
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

  void expect_done() const {
    if (!done()) fail_syntax();
  }

 private:
  Arguments rest_;
};

}  // namespace mayfly
