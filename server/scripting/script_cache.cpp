#include "server/scripting/script_cache.hpp"

#include "protocol/ascii.hpp"
#include "server/scripting/redis_api.hpp"
#include "server/scripting/sha1.hpp"

namespace mayfly {
namespace {

// Beyond this, a new table costs less than checking the old one.
constexpr size_t kMaxRefilledWords = 8;

// Overwrites the table on top with `words`, provided that it is a plain list of as many. Otherwise
// the last call had another number of them, or its script has meddled with the table.
bool refill(lua_State* lua, Arguments words) {
  const int table = lua_gettop(lua);
  if (words.size() > kMaxRefilledWords || lua_getmetatable(lua, table) != 0) return false;
  lua_pushnil(lua);
  int index = 0;
  for (const std::string_view word : words) {
    if (lua_next(lua, table) == 0 || lua_type(lua, -2) != LUA_TNUMBER) return false;
    if (lua_tonumber(lua, -2) != ++index) return false;
    lua_pop(lua, 1);
    lua::push(lua, word);
    lua_rawseti(lua, table, index);
  }
  return lua_next(lua, table) == 0;
}

}  // namespace

ScriptCache::ScriptCache(Runner& runner, uint64_t& evictions)
    : runner_(runner), evictions_(evictions) {
  install_api(sandbox_, runner, ScriptKind::Eval);
  for (GlobalList* list : {&keys_, &arguments_}) {
    lua_newtable(sandbox_.state());
    lua_pushvalue(sandbox_.state(), -1);
    sandbox_.set_global(list->name);
    list->reference = luaL_ref(sandbox_.state(), LUA_REGISTRYINDEX);
  }
}

ScriptCache::Handle ScriptCache::add(std::string_view source, bool pin) {
  const auto known = by_source_.find(source);
  const auto script = known != by_source_.end() ? known->second : compile(source);
  if (pin && !script->is_pinned) {
    script->is_pinned = true;
    pinned_.splice(pinned_.end(), unpinned_, script);
  }
  if (unpinned_.size() > kMaxUnpinned) evict_oldest();
  return script;
}

ScriptCache::Handle ScriptCache::compile(std::string_view source) {
  const ScriptHeader header = parse_script_header(source);
  lua_State* const lua = sandbox_.state();
  if (!sandbox_.compile(lua, header.body, "@user_script")) {
    const std::string reason(lua::to_text(lua, -1));
    sandbox_.clean_up();
    fail("ERR Error compiling script (new function): {}", reason);
  }
  std::string sha = sha1_hex(source);
  if (by_sha_.contains(sha)) {
    sandbox_.clean_up();
    fail("ERR another script has the same SHA-1");
  }
  const auto script = unpinned_.insert(
      unpinned_.end(),
      {{std::move(sha), luaL_ref(lua, LUA_REGISTRYINDEX), header.flags}, std::string(source)});
  by_sha_.emplace(script->routine.name, script);
  by_source_.emplace(script->source, script);
  source_bytes_ += source.size();
  return script;
}

void ScriptCache::evict_oldest() {
  const Script& oldest = unpinned_.front();
  luaL_unref(sandbox_.state(), LUA_REGISTRYINDEX, oldest.routine.reference);
  by_sha_.erase(oldest.routine.name);
  by_source_.erase(oldest.source);
  source_bytes_ -= oldest.source.size();
  unpinned_.pop_front();
  ++evictions_;
}

std::optional<ScriptCache::Handle> ScriptCache::find(std::string_view sha) const {
  if (sha.size() != kSha1Digits) return std::nullopt;
  auto found = by_sha_.find(sha);
  if (found == by_sha_.end()) found = by_sha_.find(lowercase(sha));
  if (found == by_sha_.end()) return std::nullopt;
  return found->second;
}

// A script has nowhere to keep these tables past its end, so the next one may have the same.
void ScriptCache::assign(GlobalList& list, Arguments words) {
  lua_State* const lua = sandbox_.state();
  const int top = lua_gettop(lua);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, list.reference);
  if (!refill(lua, words)) {
    push_list(lua, words);
    lua_pushvalue(lua, -1);
    sandbox_.set_global(list.name);
    lua_rawseti(lua, LUA_REGISTRYINDEX, list.reference);
  }
  lua_settop(lua, top);
}

void ScriptCache::run(Call& call, Handle script, Arguments keys, Arguments arguments) {
  if (!script->is_pinned) unpinned_.splice(unpinned_.end(), unpinned_, script);
  assign(keys_, keys);
  assign(arguments_, arguments);
  runner_.run(call, ScriptKind::Eval, sandbox_, script->routine, {});
}

}  // namespace mayfly
