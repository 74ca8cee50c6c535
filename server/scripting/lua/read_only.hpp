// Lua 5.1 has no read-only tables. So scripts get an empty proxy, whose locked metatable reads from
// the real table and refuses writes. The functions that bypass metatables are taught about proxies
// in standard_library.cpp, and none of them gives the real table away.
#pragma once

#include "server/scripting/lua/stack.hpp"

namespace mayfly::lua {

// Replaces the table on top with a proxy for it.
void make_read_only(lua_State* lua);

// If the value at the absolute `index` is a proxy, pushes its real table.
bool push_real_table(lua_State* lua, int index);

// Makes the table on top raise an error when a name that it lacks is read.
void forbid_unknown_names(lua_State* lua);

inline constexpr std::string_view kReadOnlyTable = "Attempt to modify a readonly table";

}  // namespace mayfly::lua
