// Every element of a pattern but `*` matches exactly one byte. So after a mismatch it is enough to
// let the latest `*` swallow one more byte: whatever an earlier star could gain by swallowing more,
// the latest one can gain too. That keeps matching polynomial.
#include "protocol/glob.hpp"

#include <algorithm>

#include "protocol/ascii.hpp"

namespace mayfly {
namespace {

struct Matcher {
  std::string_view pattern;
  LetterCase letter_case;

  char fold(char c) const { return letter_case == LetterCase::Ignored ? to_lower(c) : c; }

  // `at` is just past the `[`, and moves past the class. One left open ends with the pattern.
  bool class_matches(size_t& at, char byte) const {
    const bool negated = at < pattern.size() && pattern[at] == '^';
    if (negated) ++at;
    bool found = false;
    while (at < pattern.size()) {
      const char first = pattern[at++];
      if (first == ']') break;
      if (first == '\\' && at < pattern.size()) {
        found |= pattern[at++] == byte;
      } else if (at + 1 < pattern.size() && pattern[at] == '-') {
        const auto [low, high] = std::minmax({first, pattern[at + 1]});
        found |= fold(low) <= fold(byte) && fold(byte) <= fold(high);
        at += 2;
      } else {
        found |= fold(first) == fold(byte);
      }
    }
    return found != negated;
  }

  // Moves `at` past one element.
  bool element_matches(size_t& at, char byte) const {
    char element = pattern[at++];
    if (element == '?') return true;
    if (element == '[') return class_matches(at, byte);
    if (element == '\\' && at < pattern.size()) element = pattern[at++];
    return fold(element) == fold(byte);
  }
};

}  // namespace

bool glob_matches(std::string_view pattern, std::string_view text, LetterCase letter_case) {
  const Matcher matcher{pattern, letter_case};
  size_t at = 0;
  size_t after_star = 0;  // Zero until a star has been seen.
  size_t swallowed_to = 0;
  for (size_t position = 0; position < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      if (at == pattern.size()) return true;
      swallowed_to = position;
    } else if (at < pattern.size() && matcher.element_matches(at, text[position])) {
      ++position;
    } else if (after_star != 0) {
      at = after_star;
      position = ++swallowed_to;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

}  // namespace mayfly
