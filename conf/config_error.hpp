#pragma once

#include <stdexcept>
#include <string>

namespace mayfly {

// A configuration that cannot be read, applied or written. The text is one line, fit to show to
// the user, and never holds a password.
class ConfigError : public std::runtime_error {
 public:
  explicit ConfigError(std::string text) : std::runtime_error(on_one_line(std::move(text))) {}

 private:
  static std::string on_one_line(std::string text) {
    for (char& byte : text) {
      if (static_cast<unsigned char>(byte) < ' ') byte = ' ';
    }
    return text;
  }
};

}  // namespace mayfly
