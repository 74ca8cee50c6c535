#pragma once

#include <string>

#include "server/dispatch/command_table.hpp"

namespace mayfly {

// The text of docs/commands.md.
std::string command_reference(const CommandTable& table);

}  // namespace mayfly
