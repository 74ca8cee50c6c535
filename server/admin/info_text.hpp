#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace mayfly {

inline std::string size_for_people(double bytes) {
  constexpr std::string_view kUnits = "BKMGTP";
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f}{}", bytes, unit == 0 ? 0 : 2, kUnits[unit]);
}

// The reply to INFO, as it is put together.
class InfoText {
 public:
  void begin_section(std::string_view title) {
    text_ += fmt::format("{}# {}\r\n", text_.empty() ? "" : "\r\n", title);
  }

  // A value stays on its line, whatever is in it.
  void add(std::string_view name, std::string_view value) {
    (text_ += name) += ':';
    for (const char c : value) text_ += c == '\r' || c == '\n' ? ' ' : c;
    text_ += "\r\n";
  }
  void add(std::string_view name, std::integral auto value) { add(name, fmt::to_string(value)); }
  void add(std::string_view name, double value) { add(name, fmt::format("{:.2f}", value)); }

  // As a number, and again in a unit for people.
  void add_size(std::string_view name, size_t bytes) {
    add(name, bytes);
    add(fmt::format("{}_human", name), size_for_people(static_cast<double>(bytes)));
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace mayfly
