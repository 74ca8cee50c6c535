#include "protocol/numbers.hpp"

#include <cerrno>
#include <cmath>
#include <cstdlib>

#include "protocol/ascii.hpp"

namespace mayfly {
namespace {

// Enough for the largest long double in plain notation.
constexpr size_t kLongDoubleTextLimit = 5 * 1024;

}  // namespace

std::optional<long double> parse_long_double(std::string_view text) {
  if (text.empty() || text.size() >= kLongDoubleTextLimit || is_space(text.front())) {
    return std::nullopt;
  }
  const std::string terminated(text);
  char* stop = nullptr;
  errno = 0;
  const long double value = std::strtold(terminated.c_str(), &stop);
  const bool out_of_range = errno == ERANGE && (std::isinf(value) || value == 0);
  if (stop != terminated.data() + text.size() || out_of_range || std::isnan(value)) {
    return std::nullopt;
  }
  return value;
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
