#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "conf/configuration.hpp"

namespace mayfly {

// The checks that need more than the configuration. Each throws if it finds a fault.
struct Checks {
  void (*config)(Configuration&) = nullptr;
  void (*data)(Configuration&) = nullptr;
};

// What the process was started with.
struct Invocation {
  std::vector<std::string> arguments;    // without the program's name
  std::vector<std::string> environment;  // NAME=value
  std::istream& input;
  std::ostream& output;
  std::ostream& errors;

  Checks checks;
};

// Loads the file, the environment and the arguments, in that order, into `configuration`. Returns
// nothing if the server should start. Otherwise it has printed the help, the version, the result of
// a check or an error, and returns the exit status.
std::optional<int> configure(Configuration& configuration, const Invocation& invocation);

// The same for main()'s arguments, and the real environment and standard streams.
std::optional<int> configure(Configuration& configuration, int argc, const char* const* argv,
                             const Checks& checks);

}  // namespace mayfly
