// Numbers as Redis reads and writes them.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mayfly {

// Accepts the canonical spelling only: no space, plus sign, leading zero or "-0".
inline std::optional<int64_t> parse_integer(std::string_view text) {
  if (text.size() > 1 && text[text.front() == '-' ? 1 : 0] == '0') return std::nullopt;
  int64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

// Accepts what strtold does, but for leading space, NaN and values out of range.
std::optional<long double> parse_long_double(std::string_view text);

// The same for a double.
std::optional<double> parse_double(std::string_view text);

// Plain decimal notation, rounded to 17 places, without trailing zeros.
std::string format_long_double(long double value);

// Writes at most IntegerText::kMaxSize bytes, and returns their end.
char* write_integer(char* out, int64_t value);

// An integer's digits, held on the stack.
class IntegerText {
 public:
  static constexpr size_t kMaxSize = 20;

  explicit IntegerText(int64_t value)
      : size_(write_integer(digits_.data(), value) - digits_.data()) {}

  operator std::string_view() const { return {digits_.data(), std::min(size_, kMaxSize)}; }

 private:
  std::array<char, kMaxSize> digits_;
  size_t size_;
};

// The shortest text that reads back as the same double, laid out as Redis does.
class DoubleText {
 public:
  explicit DoubleText(double value);

  operator std::string_view() const { return {text_.data(), std::min(size_, text_.size())}; }

 private:
  std::array<char, 32> text_;
  size_t size_;
};

}  // namespace mayfly
