// The table that scripts know as `redis`, and also as `server`.
#pragma once

#include "server/scripting/runner.hpp"

namespace mayfly {

inline constexpr std::array<const char*, 2> kApiNames{"redis", "server"};

// Pushes a table with the part that a library has while it loads: the log and the version.
void push_basic_api(lua_State* lua);

// Gives the sandbox the whole of it.
void install_api(lua::Sandbox& sandbox, Runner& runner, ScriptKind kind);

}  // namespace mayfly
