#include "protocol/numbers.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>

#include "protocol/ascii.hpp"
#include "protocol/bytes.hpp"

namespace mayfly {
namespace {

// Enough for the largest long double in plain notation.
constexpr size_t kLongDoubleTextLimit = 5 * 1024;

// Lays out the shortest digits of a finite, non-zero value.
char* write_shortest(char* out, double value) {
  std::array<char, 32> buffer;
  const char* const end =
      std::to_chars(buffer.begin(), buffer.end(), std::abs(value), std::chars_format::scientific)
          .ptr;
  const std::string_view scientific(buffer.data(), end);  // "1.25e+02" or "1e-07"
  const size_t mark = scientific.find('e');
  const std::string_view fraction = mark > 1 ? scientific.substr(2, mark - 2) : "";
  int magnitude = 0;
  std::from_chars(&scientific[mark + 2], end, magnitude);
  const int exponent = scientific[mark + 1] == '-' ? -magnitude : magnitude;
  const int places = static_cast<int>(fraction.size()) - exponent;

  if (value < 0) *out++ = '-';
  if (places <= -8 || (places >= 7 && magnitude >= 4)) {
    return write_integer(copy_bytes(scientific.substr(0, mark + 2), out), magnitude);
  }
  if (exponent < 0) out = std::fill_n(copy_bytes("0.", out), magnitude - 1, '0');
  *out++ = scientific.front();
  if (exponent < 0) return copy_bytes(fraction, out);
  if (places <= 0) return std::fill_n(copy_bytes(fraction, out), -places, '0');
  out = copy_bytes(fraction.substr(0, exponent), out);
  *out++ = '.';
  return copy_bytes(fraction.substr(exponent), out);
}

char* write_double(char* out, double value) {
  constexpr double kLargestPlainInteger = 0x1p62;
  if (std::isnan(value)) return copy_bytes("nan", out);
  if (std::isinf(value)) return copy_bytes(value < 0 ? "-inf" : "inf", out);
  if (value == 0) return copy_bytes(std::signbit(value) ? "-0" : "0", out);
  if (std::abs(value) <= kLargestPlainInteger) {
    const auto whole = static_cast<int64_t>(value);
    if (static_cast<double>(whole) == value) return write_integer(out, whole);
  }
  return write_shortest(out, value);
}

template <class Number>
std::optional<Number> parse_with(Number (*convert)(const char*, char**), std::string_view text) {
  if (text.empty() || is_space(text.front())) return std::nullopt;
  const std::string terminated(text);
  char* stop = nullptr;
  errno = 0;
  const Number value = convert(terminated.c_str(), &stop);
  const bool out_of_range = errno == ERANGE && (std::isinf(value) || value == 0);
  if (stop != terminated.data() + text.size() || out_of_range || std::isnan(value)) {
    return std::nullopt;
  }
  return value;
}

}  // namespace

char* write_integer(char* out, int64_t value) {
  return std::to_chars(out, out + IntegerText::kMaxSize, value).ptr;
}

DoubleText::DoubleText(double value) : size_(write_double(text_.data(), value) - text_.data()) {}

std::optional<long double> parse_long_double(std::string_view text) {
  if (text.size() >= kLongDoubleTextLimit) return std::nullopt;
  return parse_with(std::strtold, text);
}

// from_chars is several times quicker, but knows neither a plus sign nor hexadecimal.
std::optional<double> parse_double(std::string_view text) {
  if (auto whole = parse_integer(text)) return static_cast<double>(*whole);
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc{} && stop == end && !std::isnan(value)) return value;
  return parse_with(std::strtod, text);
}

std::string format_long_double(long double value) {
  std::array<char, kLongDoubleTextLimit> buffer;
  const char* const end =
      std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::fixed, 17).ptr;
  std::string_view text(buffer.data(), end);
  while (text.ends_with('0')) text.remove_suffix(1);
  if (text.ends_with('.')) text.remove_suffix(1);
  return std::string(text == "-0" ? "0" : text);
}

}  // namespace mayfly
