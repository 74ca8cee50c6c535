#pragma once

#include <string>

#include "server/dispatch/command_table.hpp"

namespace mayfly {

// The error for a request that names no command of the table.
std::string describe_unknown(const CommandTable& commands, Arguments arguments);

}  // namespace mayfly
