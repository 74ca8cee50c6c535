#pragma once

#include <stdexcept>

namespace mayfly {

// A configuration that cannot be read, applied or written. The text is one line, fit to show to
// the user, and never holds a password.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace mayfly
