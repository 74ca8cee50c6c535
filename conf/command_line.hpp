#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "conf/configuration.hpp"

namespace mayfly {

// What the process was started with.
struct Invocation {
  std::vector<std::string> arguments;    // without the program's name
  std::vector<std::string> environment;  // NAME=value
  std::istream& input;
  std::ostream& output;
  std::ostream& errors;

  // What else --check-config does. It may throw ConfigError.
  void (*check)(Configuration&) = nullptr;
};

// Loads the file, the environment and the arguments, in that order, into `configuration`. Returns
// nothing if the server should start. Otherwise it has printed the help, the version, the result of
// --check-config or an error, and returns the exit status.
std::optional<int> configure(Configuration& configuration, const Invocation& invocation);

// The same for main()'s arguments, and the real environment and standard streams.
std::optional<int> configure(Configuration& configuration, int argc, const char* const* argv,
                             void (*check)(Configuration&));

}  // namespace mayfly
