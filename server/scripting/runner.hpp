#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "server/dispatch/dispatcher.hpp"
#include "server/scripting/conversions.hpp"
#include "server/scripting/lua/sandbox.hpp"
#include "server/scripting/script_flags.hpp"

namespace mayfly {

enum class ScriptKind : uint8_t { Eval, Function };

// Code that is ready to be called.
struct Routine {
  std::string name;                  // A script's SHA-1, or a function's name.
  int reference = LUA_NOREF;         // In its sandbox's registry.
  std::optional<ScriptFlags> flags;  // None for a script that declares nothing.
};

// Runs one script at a time, and the commands that it calls.
class Runner final : private lua::Supervisor {
 public:
  struct Run {
    Call& call;
    ScriptKind kind;
    lua::Sandbox& sandbox;
    const Routine& routine;
    SteadyTime started_at;
    bool is_read_only;
    bool has_written = false;
    Protocol protocol = Protocol::Resp2;  // Of the replies that the script gets.
  };

  Runner(Dispatcher& dispatcher, const Settings& settings, const Clock& clock)
      : dispatcher_(dispatcher), settings_(settings), clock_(clock) {}

  // Calls the routine, with a table of strings for each parameter, and replies to `call`.
  void run(Call& call, ScriptKind kind, lua::Sandbox& sandbox, const Routine& routine,
           std::initializer_list<Arguments> parameters);

  // Null unless a script is running. Fails the command if that script is of the other kind.
  const Run* running(ScriptKind kind) const;
  Duration elapsed() const { return clock_.steady() - run_->started_at; }

  // Fails the command unless the running script can be stopped.
  void kill(ScriptKind kind);

  // Adds the functions of the `redis` table that need a running script to the table on top.
  void add_functions(lua_State* lua);

 private:
  using NumberText = std::array<char, 32>;

  void look_in(lua::Sandbox& sandbox) override;
  void reply_with_result(lua_State* lua);
  void reply_with_error(std::string_view message, bool is_counted);

  // The arguments of the running Lua function, as a request. Returns what is wrong with them.
  std::string_view gather_request(lua_State* lua);
  std::optional<std::string> refusal(const Command* command);
  bool push_command_reply(lua_State* lua);

  int call(lua_State* lua);
  int protected_call(lua_State* lua);
  int check_permission(lua_State* lua);
  int set_protocol(lua_State* lua);

  Dispatcher& dispatcher_;
  const Settings& settings_;
  const Clock& clock_;
  Run* run_ = nullptr;
  SteadyTime next_pause_;
  std::vector<std::string_view> request_;
  std::vector<NumberText> numbers_;  // The text of those arguments that were numbers.
  ScratchReply scratch_;
};

}  // namespace mayfly
