// The part of Lua's standard library that scripts may use. Lua opens its libraries into globals
// that are then thrown away, and only the names listed here are carried over. Some are replaced,
// and some get a guard, which runs first and may change the arguments or raise an error.
#include <algorithm>
#include <cmath>

#include "server/scripting/lua/libraries.hpp"
#include "server/scripting/lua/read_only.hpp"
#include "server/scripting/lua/sandbox.hpp"

namespace mayfly::lua {
namespace {

using Names = std::initializer_list<const char*>;

// Lua's matcher recurses once for each quantifier and capture, with no limit of its own.
constexpr ptrdiff_t kMaxPatternNesting = 5000;

template <void (*guard)(lua_State*)>
int guarded(lua_State* lua) {
  guard(lua);
  return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

// Guards functions of the table on top. They must have no upvalues.
template <void (*guard)(lua_State*)>
void add_guard(lua_State* lua, Names names) {
  for (const char* name : names) {
    lua_getfield(lua, -1, name);
    lua_pushcclosure(lua, guarded<guard>, 1);
    lua_setfield(lua, -2, name);
  }
}

void refuse_proxy(lua_State* lua) {
  if (!push_real_table(lua, 1)) return;
  push(lua, kReadOnlyTable);
  raise_top(lua);
}

void see_through_proxy(lua_State* lua) {
  if (push_real_table(lua, 1)) lua_replace(lua, 1);
}

void limit_pattern(lua_State* lua) {
  if (lua_type(lua, 2) != LUA_TSTRING || lua_objlen(lua, 2) <= kMaxPatternNesting) return;
  const auto nests = [](char c) { return std::string_view("?*+-()").contains(c); };
  if (std::ranges::count_if(to_text(lua, 2), nests) > kMaxPatternNesting) {
    raise(lua, "pattern too complex");
  }
}

void limit_pattern_unless_plain(lua_State* lua) {
  if (lua_toboolean(lua, 4) == 0) limit_pattern(lua);
}

// Repeating nothing takes no memory, so nothing else would stop two billion rounds.
void skip_empty_repeats(lua_State* lua) {
  if (!check_text(lua, 1).empty()) return;
  luaL_checkinteger(lua, 2);
  lua_settop(lua, 1);
  lua_pushinteger(lua, 0);
}

// A new coroutine counts its instructions from zero, so a tree of short ones would never be seen.
void supervise(lua_State* lua) {
  Sandbox::of(lua).supervise(lua);
}

// A script may collect, but not change how the collector treats later scripts.
void keep_collector_settings(lua_State* lua) {
  const std::string_view option = luaL_optstring(lua, 1, "collect");
  if (option != "stop" && !option.starts_with("set")) return;
  push(lua, "step");
  lua_replace(lua, 1);
  lua_settop(lua, 1);
}

int call_handler_unless_killed(lua_State* lua) {
  if (Sandbox::of(lua).is_killed()) return 1;
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_insert(lua, 1);
  lua_call(lua, lua_gettop(lua) - 1, 1);
  return 1;
}

// The kill is raised from the hook, and a handler that ran there would run with hooks off.
void shield_handler(lua_State* lua) {
  luaL_checkany(lua, 2);
  lua_settop(lua, 2);
  lua_pushcclosure(lua, call_handler_unless_killed, 1);
}

int pairs(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_pushvalue(lua, 1);
  lua_pushnil(lua);
  return 3;
}

// As in Redis, an error reply is caught as its text.
int protected_call(lua_State* lua) {
  luaL_checkany(lua, 1);
  const bool succeeded = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0) == 0;
  if (!succeeded && lua_istable(lua, 1)) {
    push_field(lua, 1, "err");
    lua_remove(lua, lua_isstring(lua, 2) != 0 ? 1 : 2);
  }
  luaL_checkstack(lua, 1, "too many results");
  lua_pushboolean(lua, succeeded ? 1 : 0);
  lua_insert(lua, 1);
  return lua_gettop(lua);
}

// Lua's own overflows when it counts the results.
int unpack(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  const int64_t first = luaL_optint(lua, 2, 1);
  const int64_t last = luaL_optint(lua, 3, static_cast<lua_Integer>(lua_objlen(lua, 1)));
  if (first > last) return 0;
  const auto count = static_cast<int>(std::min<int64_t>(last - first + 1, LUAI_MAXCSTACK + 1));
  if (lua_checkstack(lua, count) == 0) raise(lua, "too many results to unpack");
  for (int64_t index = first; index <= last; ++index) lua_rawgeti(lua, 1, static_cast<int>(index));
  return count;
}

int load_string(lua_State* lua) {
  const std::string_view source = check_text(lua, 1);
  if (Sandbox::of(lua).compile(lua, source, luaL_optstring(lua, 2, source.data()))) return 1;
  lua_pushnil(lua);
  lua_insert(lua, -2);
  return 2;
}

// POSIX's rand48, so that a seed gives the numbers that it gives in Redis.
int draw_random(lua_State* lua) {
  auto& state = context_of<uint64_t>(lua);
  state = (state * 0x5'DEEC'E66D + 0xB) & 0xFFFF'FFFF'FFFF;
  const double fraction = static_cast<double>((state >> 17) % INT32_MAX) / INT32_MAX;
  const int count = lua_gettop(lua);
  if (count > 2) raise(lua, "wrong number of arguments");
  if (count == 0) {
    lua_pushnumber(lua, fraction);
    return 1;
  }
  const double low = count == 2 ? luaL_checkint(lua, 1) : 1;
  const double high = luaL_checkint(lua, count);
  luaL_argcheck(lua, low <= high, count, "interval is empty");
  lua_pushnumber(lua, std::floor(fraction * (high - low + 1)) + low);
  return 1;
}

int seed_random(lua_State* lua) {
  const auto seed = static_cast<uint32_t>(luaL_checkint(lua, 1));
  context_of<uint64_t>(lua) = uint64_t{seed} << 16 | 0x330E;
  return 0;
}

// Pushes a new table with the `allowed` part of a library.
void push_allowed(lua_State* lua, lua_CFunction open, const char* library, Names allowed) {
  lua_pushcfunction(lua, open);
  lua_call(lua, 0, 0);
  lua_getglobal(lua, library);
  lua_newtable(lua);
  for (const char* name : allowed) {
    lua_getfield(lua, -2, name);
    lua_setfield(lua, -2, name);
  }
  lua_remove(lua, -2);
}

void finish_library(lua_State* lua, const char* name) {
  make_read_only(lua);
  lua_setfield(lua, -2, name);
}

void push_base(lua_State* lua) {
  push_allowed(lua, luaopen_base, "_G",
               {"_VERSION", "assert", "collectgarbage", "error", "gcinfo", "getmetatable", "ipairs",
                "next", "rawequal", "rawget", "rawset", "select", "setmetatable", "tonumber",
                "tostring", "type", "xpcall"});
  add_functions(lua, {{"loadstring", load_string}, {"pcall", protected_call}, {"unpack", unpack}});
  add_guard<keep_collector_settings>(lua, {"collectgarbage"});
  add_guard<refuse_proxy>(lua, {"rawset", "setmetatable"});
  add_guard<see_through_proxy>(lua, {"next", "rawget"});
  add_guard<shield_handler>(lua, {"xpcall"});
  lua_getfield(lua, -1, "next");
  lua_pushcclosure(lua, pairs, 1);
  lua_setfield(lua, -2, "pairs");
}

void add_string_library(lua_State* lua) {
  push_allowed(lua, luaopen_string, "string",
               {"byte", "char", "find", "format", "gfind", "gmatch", "gsub", "len", "lower",
                "match", "rep", "reverse", "sub", "upper"});
  add_guard<limit_pattern>(lua, {"gfind", "gmatch", "gsub", "match"});
  add_guard<limit_pattern_unless_plain>(lua, {"find"});
  add_guard<skip_empty_repeats>(lua, {"rep"});
  const int library = lua_gettop(lua);

  // Strings find their methods in the real table, and getmetatable shows a read-only likeness.
  push(lua, "");
  lua_pushvalue(lua, library);
  wrap_in_table(lua, "__index");
  lua_pushvalue(lua, library);
  make_read_only(lua);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, library - 1, "string");
  wrap_in_table(lua, "__index");
  finish_library(lua, "__metatable");
  lua_setmetatable(lua, -2);
  lua_settop(lua, library - 1);
}

}  // namespace

void push_standard_library(lua_State* lua, uint64_t& random_state) {
  push_base(lua);
  add_string_library(lua);

  push_allowed(lua, luaopen_base, "coroutine",
               {"create", "resume", "running", "status", "wrap", "yield"});
  add_guard<supervise>(lua, {"create", "wrap"});
  finish_library(lua, "coroutine");

  push_allowed(
      lua, luaopen_table, "table",
      {"concat", "foreach", "foreachi", "getn", "insert", "maxn", "remove", "setn", "sort"});
  add_guard<refuse_proxy>(lua, {"insert"});
  finish_library(lua, "table");

  push_allowed(lua, luaopen_math, "math",
               {"abs",   "acos", "asin",  "atan", "atan2", "ceil", "cos",   "cosh", "deg", "exp",
                "floor", "fmod", "frexp", "huge", "ldexp", "log",  "log10", "max",  "min", "mod",
                "modf",  "pi",   "pow",   "rad",  "sin",   "sinh", "sqrt",  "tan",  "tanh"});
  add_functions(lua, {{"random", draw_random}, {"randomseed", seed_random}}, &random_state);
  finish_library(lua, "math");

  push_allowed(lua, luaopen_os, "os", {"clock"});
  finish_library(lua, "os");
}

}  // namespace mayfly::lua
