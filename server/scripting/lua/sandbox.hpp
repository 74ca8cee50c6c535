#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/scripting/lua/libraries.hpp"

namespace mayfly::lua {

class Sandbox;

// Looks in on a running script every few microseconds, and may kill it.
class Supervisor {
 public:
  virtual ~Supervisor() = default;
  virtual void look_in(Sandbox& sandbox) = 0;
};

struct Failure {
  std::string message;      // Starts with an error code.
  std::string position;     // Such as "@user_script:3". Empty if unknown.
  bool is_counted = false;  // It came from a command, and is in the error statistics already.
};

// An error table with this field is Failure::is_counted.
inline constexpr const char* kCountedMark = "ignore_error_stats_update";

// A Lua state for code that is not trusted. That code can reach only what was put into the globals,
// can change none of it, and is bounded in memory and nesting.
//
// The memory limit holds only within compile() and call(), which are protected. So the owner may
// use the stack freely between them, as long as it triggers no metamethod.
class Sandbox {
 public:
  static constexpr size_t kMaxHeapBytes = 1 << 30;

  // Far below the lengths at which the lexer's counters overflow.
  static constexpr size_t kMaxSourceBytes = 64 << 20;

  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  static Sandbox& of(lua_State* lua);

  lua_State* state() const { return lua_; }
  size_t heap_bytes() const { return heap_bytes_; }

  // Pops a value into a global.
  void set_global(const char* name);

  // Makes the table on top, which is popped, stand in for the globals until restore_globals().
  void substitute_globals();
  void restore_globals();

  // Pushes a function onto `thread`, or else a message.
  bool compile(lua_State* thread, std::string_view source, const char* chunk_name);

  // Calls the function below `argument_count` arguments. Unless it fails, it leaves one result.
  std::optional<Failure> call(int argument_count, Supervisor& supervisor);

  // Empties the stack after a call, and frees at once what a greedy script left behind.
  void clean_up();

  // Ends the running call with this error, whatever the script catches. `reason` must last.
  void kill(std::string_view reason) { kill_reason_ = reason; }
  bool is_killed() const { return !kill_reason_.empty(); }

  // Lets the supervisor look in. Raises the error of a killed script.
  void supervise(lua_State* thread);

 private:
  static void* allocate(void* context, void* block, size_t old_size, size_t size);
  static int note_position(lua_State* lua);
  Failure describe_failure();

  size_t heap_bytes_ = 0;
  size_t heap_limit_ = SIZE_MAX;
  size_t settled_bytes_ = 0;  // After the last clean_up().
  bool hit_limit_ = false;
  lua_State* const lua_;
  Supervisor* supervisor_ = nullptr;
  std::string_view kill_reason_;
  std::string error_position_;
  JsonOptions json_options_;
  uint64_t random_state_ = kInitialRandomState;
};

}  // namespace mayfly::lua
