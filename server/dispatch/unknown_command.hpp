#pragma once

#include <optional>
#include <string>

#include "server/dispatch/command_table.hpp"

namespace mayfly {

// What a command or "parent|child" of Redis belongs to, if Mayfly lacks it.
std::optional<std::string_view> omitted_feature(std::string_view name);

// The error for a request that names no command of the table.
std::string describe_unknown(const CommandTable& commands, Arguments arguments);

}  // namespace mayfly
