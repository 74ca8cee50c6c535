#include "server/scripting/redis_api.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "conf/version.hpp"
#include "server/scripting/lua/read_only.hpp"
#include "server/scripting/sha1.hpp"

namespace mayfly {
namespace {

void add_constants(lua_State* lua, std::initializer_list<std::pair<const char*, int>> constants) {
  for (const auto& [name, value] : constants) {
    lua_pushinteger(lua, value);
    lua_setfield(lua, -2, name);
  }
}

// A byte for each part of the version.
constexpr int version_number() {
  int number = 0;
  int part = 0;
  for (const char c : kRedisVersion) {
    if (c == '.') number = (number + part) << 8;
    part = c == '.' ? 0 : part * 10 + (c - '0');
  }
  return number + part;
}

int write_log(lua_State* lua) {
  constexpr std::array kLevels{spdlog::level::trace, spdlog::level::debug, spdlog::level::info,
                               spdlog::level::warn};
  const int count = lua_gettop(lua);
  if (count < 2) lua::raise_error(lua, "ERR redis.log() requires two arguments or more.");
  if (lua_isnumber(lua, 1) == 0) {
    lua::raise_error(lua, "ERR First argument must be a number (log level).");
  }
  const auto level = static_cast<size_t>(lua::to_whole(lua_tonumber(lua, 1)));
  if (level >= kLevels.size()) lua::raise_error(lua, "ERR Invalid log level.");
  if (!spdlog::should_log(kLevels[level])) return 0;

  constexpr size_t kMaxLineBytes = 1024;
  std::string line;
  for (int i = 2; i <= count && line.size() < kMaxLineBytes; ++i) {
    if (lua_isstring(lua, i) == 0) continue;
    if (i > 2) line += ' ';
    line += lua::to_text(lua, i).substr(0, kMaxLineBytes - line.size());
  }
  // A script must not forge further lines of the log.
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  spdlog::log(kLevels[level], "{}", line);
  return 0;
}

int hash(lua_State* lua) {
  if (lua_gettop(lua) != 1) lua::raise_error(lua, "ERR wrong number of arguments");
  lua::push(lua, sha1_hex(lua::to_text(lua, 1)));
  return 1;
}

// If the one argument is not a string, pushes an error and returns false.
bool expect_string(lua_State* lua) {
  if (lua_gettop(lua) == 1 && lua_type(lua, 1) == LUA_TSTRING) return true;
  lua::push_error(lua, "ERR wrong number or type of arguments");
  return false;
}

int status_reply(lua_State* lua) {
  if (expect_string(lua)) lua::wrap_in_table(lua, "ok");
  return 1;
}

// The first of several words is the error's code.
int error_reply(lua_State* lua) {
  if (!expect_string(lua)) return 1;
  std::string_view text = lua_tostring(lua, 1);
  if (text.starts_with('-')) text.remove_prefix(1);
  const size_t space = text.find(' ');
  const bool has_code = space != std::string_view::npos;
  std::string_view detail = has_code ? text.substr(space + 1) : text;
  detail.remove_prefix(std::min(detail.find_first_not_of("\r\n"), detail.size()));
  detail = detail.substr(0, detail.find_last_not_of("\r\n") + 1);
  lua::push_error(lua, fmt::format("{} {}", has_code ? text.substr(0, space) : "ERR", detail));
  return 1;
}

// There is one stream of effects, and every write goes into it.
int set_replication(lua_State* lua) {
  if (lua_gettop(lua) != 1) lua::raise_error(lua, "ERR redis.set_repl() requires one argument.");
  if ((lua::to_whole(lua_tonumber(lua, 1)) & ~3) != 0) {
    lua::raise_error(
        lua, "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
  }
  return 0;
}

template <bool answer>
int always(lua_State* lua) {
  lua_pushboolean(lua, answer ? 1 : 0);
  return 1;
}

}  // namespace

void push_basic_api(lua_State* lua) {
  lua::push(lua, kRedisVersion);
  lua::wrap_in_table(lua, "REDIS_VERSION");
  lua::add_functions(lua, {{"log", write_log}});
  add_constants(lua, {{"REDIS_VERSION_NUM", version_number()},
                      {"LOG_DEBUG", 0},
                      {"LOG_VERBOSE", 1},
                      {"LOG_NOTICE", 2},
                      {"LOG_WARNING", 3}});
}

void install_api(lua::Sandbox& sandbox, Runner& runner, ScriptKind kind) {
  lua_State* const lua = sandbox.state();
  push_basic_api(lua);
  runner.add_functions(lua);
  lua::add_functions(lua, {{"sha1hex", hash},
                           {"status_reply", status_reply},
                           {"error_reply", error_reply},
                           {"set_repl", set_replication}});
  add_constants(
      lua,
      {{"REPL_NONE", 0}, {"REPL_AOF", 1}, {"REPL_SLAVE", 2}, {"REPL_REPLICA", 2}, {"REPL_ALL", 3}});
  if (kind == ScriptKind::Eval) {
    lua::add_functions(lua, {{"replicate_commands", always<true>},
                             {"breakpoint", always<false>},
                             {"debug", [](lua_State*) { return 0; }}});
  }
  lua::make_read_only(lua);
  for (const char* name : kApiNames) {
    lua_pushvalue(lua, -1);
    sandbox.set_global(name);
  }
  sandbox.clean_up();
}

}  // namespace mayfly
