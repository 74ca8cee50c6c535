// The notation of CommandRow::syntax, read into a tree and written out for people.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/dispatch/command.hpp"

namespace mayfly {

// An argument as COMMAND DOCS describes it.
struct Parameter {
  std::string name;
  std::string_view type;
  std::string_view token;
  std::optional<size_t> key_spec_index;
  bool optional = false;
  bool multiple = false;
  bool multiple_token = false;      // The token comes again with each repetition.
  std::vector<Parameter> children;  // Of a "oneof" or a "block".
};

std::vector<Parameter> parameters_of(const Command& command);

// Such as "OBJECT ENCODING key".
std::string usage_of(const Command& command);

// The HELP subcommand, which lists its siblings. `name` is "parent|help".
CommandRow help_row(std::string_view name, std::string_view since);

}  // namespace mayfly
