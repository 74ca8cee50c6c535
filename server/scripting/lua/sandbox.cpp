#include "server/scripting/lua/sandbox.hpp"

#include <cstdlib>
#include <utility>

#include "server/scripting/lua/read_only.hpp"

namespace mayfly::lua {
namespace {

// These stay at the bottom of the main thread's stack.
constexpr int kErrorHandler = 1;
constexpr int kRealGlobals = 2;

constexpr int kInstructionsBetweenLooks = 1000;

// Lua's incremental collector advances only while scripts allocate. That suits the garbage of
// ordinary calls, but this much from one call would linger.
constexpr size_t kGreedyBytes = 8 << 20;

void hook(lua_State* thread, lua_Debug* /*event*/) {
  Sandbox::of(thread).supervise(thread);
}

}  // namespace

Sandbox::Sandbox() : lua_(lua_newstate(allocate, this)) {
  if (lua_ == nullptr) throw std::bad_alloc();
  lua_pushcfunction(lua_, note_position);
  push_standard_library(lua_, random_state_);
  const auto finish_library = [&](const char* name) {
    make_read_only(lua_);
    set_global(name);
  };
  push_cjson(lua_, json_options_);
  finish_library("cjson");
  push_cmsgpack(lua_);
  finish_library("cmsgpack");
  push_struct(lua_);
  finish_library("struct");
  push_bit(lua_);
  finish_library("bit");

  forbid_unknown_names(lua_);
  lua_pushvalue(lua_, kRealGlobals);
  make_read_only(lua_);
  lua_pushvalue(lua_, -1);
  set_global("_G");
  lua_replace(lua_, LUA_GLOBALSINDEX);
  lua_sethook(lua_, hook, LUA_MASKCOUNT, kInstructionsBetweenLooks);
}

Sandbox::~Sandbox() {
  lua_close(lua_);
}

Sandbox& Sandbox::of(lua_State* lua) {
  void* sandbox = nullptr;
  lua_getallocf(lua, &sandbox);
  return *static_cast<Sandbox*>(sandbox);
}

void* Sandbox::allocate(void* context, void* block, size_t old_size, size_t size) {
  Sandbox& self = *static_cast<Sandbox*>(context);
  if (size == 0) {
    self.heap_bytes_ -= old_size;
    std::free(block);
    return nullptr;
  }
  if (size > old_size && (size > self.heap_limit_ ||
                          self.heap_bytes_ - old_size > self.heap_limit_ - size)) [[unlikely]] {
    self.hit_limit_ = true;
    return nullptr;
  }
  void* const moved = block == nullptr ? std::malloc(size) : std::realloc(block, size);
  if (moved != nullptr) self.heap_bytes_ += size - old_size;
  return moved;
}

void Sandbox::set_global(const char* name) {
  lua_setfield(lua_, kRealGlobals, name);
}

void Sandbox::substitute_globals() {
  lua_getmetatable(lua_, LUA_GLOBALSINDEX);
  lua_insert(lua_, -2);
  lua_setfield(lua_, -2, "__index");
  lua_pop(lua_, 1);
}

void Sandbox::restore_globals() {
  lua_pushvalue(lua_, kRealGlobals);
  substitute_globals();
}

bool Sandbox::compile(lua_State* thread, std::string_view source, const char* chunk_name) {
  if (source.size() > kMaxSourceBytes) {
    push(thread, "script is too long");
    return false;
  }
  // Lua would take this for bytecode. After a blank it is a syntax error.
  if (source.starts_with(LUA_SIGNATURE[0])) source = " \x1b";

  // The parser does not anchor the chunk's name, so the collector could free it under its feet.
  lua_pushstring(thread, chunk_name);
  lua_gc(thread, LUA_GCSTOP, 0);
  const size_t outer_limit = std::exchange(heap_limit_, kMaxHeapBytes);
  const int status = luaL_loadbuffer(thread, source.data(), source.size(), chunk_name);
  heap_limit_ = outer_limit;
  lua_gc(thread, LUA_GCRESTART, 0);
  lua_remove(thread, -2);
  return status == 0;
}

std::optional<Failure> Sandbox::call(int argument_count, Supervisor& supervisor) {
  supervisor_ = &supervisor;
  json_options_ = {};
  heap_limit_ = kMaxHeapBytes;
  const int status = lua_pcall(lua_, argument_count, 1, kErrorHandler);
  heap_limit_ = SIZE_MAX;
  if (status == 0 && !is_killed()) [[likely]] {
    return std::nullopt;
  }
  return describe_failure();
}

// The error handler, which runs before the stack unwinds.
int Sandbox::note_position(lua_State* lua) {
  lua_Debug frame{};
  for (int level = 1; level <= 2 && lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "Sl", &frame);
    of(lua).error_position_ = fmt::format("{}:{}", frame.source, frame.currentline);
    if (std::string_view(frame.what) != "C") break;
  }
  return 1;
}

Failure Sandbox::describe_failure() {
  Failure failure{.position = std::exchange(error_position_, {})};
  const int error = lua_gettop(lua_);
  if (is_killed()) {
    failure.message = std::exchange(kill_reason_, {});
  } else if (lua_istable(lua_, error)) {
    push_field(lua_, error, "err");
    failure.message = lua_isstring(lua_, -1) != 0 ? lua_tostring(lua_, -1) : "ERR unknown error";
    push_field(lua_, error, kCountedMark);
    failure.is_counted = lua_toboolean(lua_, -1) != 0;
  } else if (lua_isboolean(lua_, error)) {
    failure.message = fmt::format("ERR {}", lua_toboolean(lua_, error) != 0);
  } else {
    const char* const text = lua_tostring(lua_, error);
    failure.message = fmt::format("ERR {}", text != nullptr ? text : luaL_typename(lua_, error));
  }
  return failure;
}

void Sandbox::clean_up() {
  lua_settop(lua_, kRealGlobals);
  if (hit_limit_ || heap_bytes_ > settled_bytes_ + kGreedyBytes) [[unlikely]] {
    hit_limit_ = false;
    // Each cycle only halves the buffer in which Lua concatenates.
    for (size_t before = SIZE_MAX; heap_bytes_ + kGreedyBytes / 8 < before;) {
      before = heap_bytes_;
      lua_gc(lua_, LUA_GCCOLLECT, 0);
    }
  }
  settled_bytes_ = heap_bytes_;
}

void Sandbox::supervise(lua_State* thread) {
  if (!is_killed()) supervisor_->look_in(*this);

  // Once killed, a script fails at every instruction, so that it gains nothing by catching errors.
  lua_sethook(thread, hook, LUA_MASKCOUNT, is_killed() ? 1 : kInstructionsBetweenLooks);
  if (is_killed()) raise_error(thread, kill_reason_);
}

}  // namespace mayfly::lua
