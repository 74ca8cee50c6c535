#include "server/scripting/lua/read_only.hpp"

namespace mayfly::lua {
namespace {

int refuse_write(lua_State* lua) {
  raise(lua, "{}", kReadOnlyTable);
}

int refuse_name(lua_State* lua) {
  raise(lua, "Script attempted to access nonexistent global variable '{}'", to_text(lua, 2));
}

}  // namespace

void make_read_only(lua_State* lua) {
  const int real = lua_gettop(lua);
  lua_newtable(lua);
  lua_pushvalue(lua, real);
  wrap_in_table(lua, "__index");
  add_functions(lua, {{"__newindex", refuse_write}});
  lua_pushboolean(lua, 0);
  lua_setfield(lua, -2, "__metatable");
  lua_setmetatable(lua, -2);

  // The registry, which no script can reach, maps each proxy to its table.
  lua_pushvalue(lua, -1);
  lua_pushvalue(lua, real);
  lua_rawset(lua, LUA_REGISTRYINDEX);
  lua_replace(lua, real);
}

bool push_real_table(lua_State* lua, int index) {
  if (lua_getmetatable(lua, index) == 0) return false;
  lua_pop(lua, 1);
  if (!lua_istable(lua, index)) return false;
  lua_pushvalue(lua, index);
  lua_rawget(lua, LUA_REGISTRYINDEX);
  if (lua_istable(lua, -1)) return true;
  lua_pop(lua, 1);
  return false;
}

void forbid_unknown_names(lua_State* lua) {
  lua_newtable(lua);
  add_functions(lua, {{"__index", refuse_name}});
  lua_setmetatable(lua, -2);
}

}  // namespace mayfly::lua
