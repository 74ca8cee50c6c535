#pragma once

#include "conf/configuration.hpp"
#include "protocol/ascii.hpp"
#include "server/dispatch/command.hpp"

namespace mayfly {

inline constexpr std::string_view kRedacted = "(redacted)";

// Whether an argument must be kept out of SLOWLOG and MONITOR.
inline bool is_secret(const Command& command, Arguments arguments, size_t index) {
  const auto follows = [&](std::string_view word, size_t distance) {
    return index > distance && equals_ignoring_case(arguments[index - distance], word);
  };
  if (command.name == "auth") return index > 0;
  if (command.name == "hello") return follows("auth", 1) || follows("auth", 2);
  if (command.name == "migrate") {
    return follows("auth", 1) || follows("auth2", 1) || follows("auth2", 2);
  }
  if (command.name == "acl|setuser" || command.name == "acl|dryrun") return index > 1;
  return command.name == "config|set" && index > 2 && is_sensitive_directive(arguments[index - 1]);
}

}  // namespace mayfly
