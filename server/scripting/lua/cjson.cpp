// The interface of lua-cjson: its table and its options.
#include <array>
#include <new>

#include "server/scripting/lua/libraries.hpp"

namespace mayfly::lua {
namespace {

using Option = int JsonOptions::*;

// Every option function sets what it is given, and returns what is then in force.
void expect_at_most(lua_State* lua, int count) {
  luaL_argcheck(lua, lua_gettop(lua) <= count, count + 1, "found too many arguments");
  lua_settop(lua, count);
}

void exchange_number(lua_State* lua, int argument, int& value, int low, int high) {
  if (!lua_isnil(lua, argument)) {
    const lua_Integer wanted = luaL_checkinteger(lua, argument);
    if (wanted < low || wanted > high) {
      luaL_argerror(lua, 1, lua_pushfstring(lua, "expected integer between %d and %d", low, high));
    }
    value = static_cast<int>(wanted);
  }
  lua_pushinteger(lua, value);
}

void exchange_switch(lua_State* lua, int& value, bool allows_null) {
  const std::array<const char*, 4> words{"off", "on", allows_null ? "null" : nullptr, nullptr};
  if (lua_isboolean(lua, 1)) {
    value = lua_toboolean(lua, 1);
  } else if (!lua_isnil(lua, 1)) {
    value = luaL_checkoption(lua, 1, nullptr, words.data());
  }
  value > 1 ? lua_pushstring(lua, words[value]) : lua_pushboolean(lua, value);
}

template <Option option, int high = INT32_MAX>
int number_option(lua_State* lua) {
  expect_at_most(lua, 1);
  exchange_number(lua, 1, context_of<JsonOptions>(lua).*option, 1, high);
  return 1;
}

template <Option option, bool allows_null = false>
int switch_option(lua_State* lua) {
  expect_at_most(lua, 1);
  exchange_switch(lua, context_of<JsonOptions>(lua).*option, allows_null);
  return 1;
}

int sparse_array_options(lua_State* lua) {
  auto& options = context_of<JsonOptions>(lua);
  expect_at_most(lua, 3);
  exchange_switch(lua, options.sparse_convert, false);
  exchange_number(lua, 2, options.sparse_ratio, 0, INT32_MAX);
  exchange_number(lua, 3, options.sparse_safe, 0, INT32_MAX);
  return 3;
}

int new_instance(lua_State* lua);

constexpr std::array<luaL_Reg, 12> kFunctions{{
    {"encode", encode_json},
    {"decode", decode_json},
    {"new", new_instance},
    {"encode_sparse_array", sparse_array_options},
    {"encode_max_depth", number_option<&JsonOptions::encode_max_depth>},
    {"decode_max_depth", number_option<&JsonOptions::decode_max_depth>},
    {"encode_number_precision", number_option<&JsonOptions::number_precision, 14>},
    {"encode_keep_buffer", switch_option<&JsonOptions::keep_buffer>},
    {"encode_invalid_numbers", switch_option<&JsonOptions::encode_invalid_numbers, true>},
    {"decode_invalid_numbers", switch_option<&JsonOptions::decode_invalid_numbers>},
    {"decode_array_with_array_mt", switch_option<&JsonOptions::mark_arrays>},
    {nullptr, nullptr},
}};

// Replaces the userdata on top, which holds the options, with a library that uses them.
void make_library(lua_State* lua) {
  lua_newtable(lua);
  lua_insert(lua, -2);
  luaL_openlib(lua, nullptr, kFunctions.data(), 1);
  lua_pushlightuserdata(lua, nullptr);
  lua_setfield(lua, -2, "null");
  push(lua, "cjson");
  lua_setfield(lua, -2, "_NAME");
  push(lua, "2.1.0");
  lua_setfield(lua, -2, "_VERSION");
}

int new_instance(lua_State* lua) {
  new (lua_newuserdata(lua, sizeof(JsonOptions))) JsonOptions;
  make_library(lua);
  return 1;
}

}  // namespace

void push_cjson(lua_State* lua, JsonOptions& options) {
  lua_pushlightuserdata(lua, &options);
  make_library(lua);
}

}  // namespace mayfly::lua
