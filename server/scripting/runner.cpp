// A command that a script calls runs as it would for a client, and writes RESP, which is then read
// back into Lua values. So no command knows of scripts, and once the buffers have grown a call
// allocates nothing but those values.
#include "server/scripting/runner.hpp"

#include <cmath>

namespace mayfly {
namespace {

using namespace std::chrono_literals;

// How long a busy script runs between two turns of the other clients.
constexpr Duration kBusySlice = 1ms;

constexpr size_t kRetainedArguments = 1024;

std::string_view busy_error(ScriptKind kind) {
  return kind == ScriptKind::Eval ? "BUSY Redis is busy running a script. You can only call "
                                    "SCRIPT KILL or SHUTDOWN NOSAVE."
                                  : "BUSY Redis is busy running a script. You can only call "
                                    "FUNCTION KILL or SHUTDOWN NOSAVE.";
}

// Unlike Lua's own conversion, this loses no digit.
std::string_view write_number(double number, char* out) {
  if (std::abs(number) <= 0x1p62) {
    const auto whole = static_cast<int64_t>(number);
    if (static_cast<double>(whole) == number) return {out, write_integer(out, whole)};
  }
  if (std::isnan(number)) return std::signbit(number) ? "-nan" : "nan";
  return {out, copy_bytes(DoubleText(number), out)};
}

template <int (Runner::*method)(lua_State*)>
int on_runner(lua_State* lua) {
  return (lua::context_of<Runner>(lua).*method)(lua);
}

}  // namespace

void Runner::run(Call& call, ScriptKind kind, lua::Sandbox& sandbox, const Routine& routine,
                 std::initializer_list<Arguments> parameters) {
  const bool declares_no_writes = (routine.flags.value_or(0) & kNoWrites) != 0;
  if (call.command.has(kReadOnly) && routine.flags && !declares_no_writes) {
    fail("ERR Can not execute a script with write flag using *_ro command.");
  }
  lua_State* const lua = sandbox.state();
  lua_rawgeti(lua, LUA_REGISTRYINDEX, routine.reference);
  for (const Arguments words : parameters) push_list(lua, words);

  const Dispatcher::Atomic atomic(dispatcher_);
  const size_t database = call.client.database;
  Run run{call,
          kind,
          sandbox,
          routine,
          dispatcher_.parts().timekeeper.last_reading(),
          declares_no_writes || call.command.has(kReadOnly)};
  run_ = &run;
  if (const auto failure = sandbox.call(static_cast<int>(parameters.size()), *this)) {
    const auto& [message, position, is_counted] = *failure;
    reply_with_error(position.empty()
                         ? message
                         : fmt::format("{} script: {}, on {}.", message, routine.name, position),
                     is_counted);
  } else {
    reply_with_result(lua);
  }
  run_ = nullptr;
  call.client.database = database;
  sandbox.clean_up();
  scratch_.trim();
  if (request_.capacity() > kRetainedArguments) [[unlikely]] {
    request_ = std::vector<std::string_view>();
    numbers_ = std::vector<NumberText>();
  }
}

// A table can hold itself, so it is written aside until it has proved to be finite.
void Runner::reply_with_result(lua_State* lua) {
  ReplyWriter& reply = run_->call.reply;
  if (!lua_istable(lua, -1)) {
    write_value(lua, run_->protocol, reply);
    return;
  }
  const int result = lua_gettop(lua);
  ReplyWriter& aside = scratch_.start(reply.protocol());
  if (!write_value(lua, run_->protocol, aside)) {
    const bool is_too_long = aside.buffer().overflowed();
    scratch_ = {};
    return reply_with_error(is_too_long ? "ERR reply is too long" : "ERR reached lua stack limit",
                            false);
  }
  const std::string_view resp = scratch_.finish();
  if (resp.front() != '-') return reply.buffer().append(resp);
  lua::push_field(lua, result, lua::kCountedMark);
  reply_with_error(resp.substr(1, resp.size() - 3), lua_toboolean(lua, -1) != 0);
}

void Runner::reply_with_error(std::string_view message, bool is_counted) {
  Call& call = run_->call;
  ++dispatcher_.parts().commands.find(call.command.name)->stats.failed_calls;
  is_counted ? call.reply.error(message) : dispatcher_.reply_error(call.reply, message);
}

void Runner::look_in(lua::Sandbox& /*sandbox*/) {
  const auto threshold = settings_.busy_reply_threshold;
  if (threshold.count() == 0) return;
  const SteadyTime now = clock_.steady();
  if (now < next_pause_) return;
  if (std::chrono::floor<std::chrono::milliseconds>(now - run_->started_at) < threshold) return;
  dispatcher_.serve_while_busy(busy_error(run_->kind), kAllowBusy);
  next_pause_ = clock_.steady() + kBusySlice;
}

const Runner::Run* Runner::running(ScriptKind kind) const {
  if (run_ != nullptr && run_->kind != kind) fail("{}", busy_error(run_->kind));
  return run_;
}

void Runner::kill(ScriptKind kind) {
  if (run_ == nullptr) fail("NOTBUSY No scripts in execution right now.");
  if (run_->has_written) {
    fail(
        "UNKILLABLE Sorry the script already executed write commands against the dataset. You can "
        "either wait the script termination or kill the server in a hard way using the SHUTDOWN "
        "NOSAVE command.");
  }
  running(kind)->sandbox.kill("ERR Script killed by user with SCRIPT KILL...");
}

std::string_view Runner::gather_request(lua_State* lua) {
  const int count = lua_gettop(lua);
  if (count == 0) return "ERR Please specify at least one argument for this redis lib call";
  request_.resize(count);
  if (std::ssize(numbers_) < count) numbers_.resize(count);
  for (int i = 0; i < count; ++i) {
    const int type = lua_type(lua, i + 1);
    if (type == LUA_TSTRING) {
      request_[i] = lua::to_text(lua, i + 1);
    } else if (type == LUA_TNUMBER) {
      request_[i] = write_number(lua_tonumber(lua, i + 1), numbers_[i].data());
    } else {
      return "ERR Lua redis lib command arguments must be strings or integers";
    }
  }
  return {};
}

std::optional<std::string> Runner::refusal(const Command* command) {
  if (command == nullptr) return "ERR Unknown Redis command called from script";
  if (!command->accepts(request_.size())) {
    return "ERR Wrong number of args calling Redis command from script";
  }
  if (command->has(kNoScript)) return "ERR This Redis command is not allowed from script";
  if (const auto reason =
          dispatcher_.denial(run_->call.client, *command, request_, Origin::Script)) {
    return fmt::format("ERR ACL failure in script: {}", *reason);
  }
  if (run_->is_read_only && command->has(kWrite | kMayWrite)) {
    return "ERR Write commands are not allowed from read-only scripts.";
  }
  // One that declares flags was judged before it began, and one that has written must go on.
  const Admission& admission = dispatcher_.parts().admission;
  if (admission.is_concerned_with(*command) && run_->call.client.role == Client::Role::Normal) {
    if (admission.is_stale() && !command->has(kStale)) {
      return "ERR Can not execute the command on a stale replica";
    }
    const auto reason = admission.refusal_in_script(*command);
    if (reason && !run_->routine.flags && !run_->has_written) return std::string(*reason);
  }
  return std::nullopt;
}

// Returns false if what it pushed is an error.
bool Runner::push_command_reply(lua_State* lua) {
  // A coroutine learns of a kill only at its next hook, and must not write until then.
  if (run_->sandbox.is_killed()) run_->sandbox.supervise(lua);
  if (const std::string_view mistake = gather_request(lua); !mistake.empty()) {
    return lua::push_error(lua, mistake), false;
  }
  Command* const command = dispatcher_.parts().commands.resolve(request_);
  ReplyWriter& reply = scratch_.start(run_->protocol);
  if (const auto message = refusal(command)) [[unlikely]] {
    if (command != nullptr) ++command->stats.rejected_calls;
    dispatcher_.reply_error(reply, *message);
  } else {
    run_->has_written |= command->has(kWrite);
    dispatcher_.run_nested(run_->call.client, *command, request_, reply, Origin::Script);
  }

  const std::string_view resp = scratch_.finish();
  if (resp.empty()) return lua::push_error(lua, "ERR reply is too long"), false;
  lua_settop(lua, 0);
  push_reply(lua, resp);
  if (resp.front() != '-') return true;
  lua_pushboolean(lua, 1);
  lua_setfield(lua, -2, lua::kCountedMark);
  return false;
}

int Runner::call(lua_State* lua) {
  if (!push_command_reply(lua)) lua::raise_top(lua);
  return 1;
}

int Runner::protected_call(lua_State* lua) {
  push_command_reply(lua);
  return 1;
}

int Runner::check_permission(lua_State* lua) {
  if (const std::string_view mistake = gather_request(lua); !mistake.empty()) {
    lua::raise_error(lua, mistake);
  }
  const Command* const command = dispatcher_.parts().commands.resolve(request_);
  if (command == nullptr) {
    lua::raise_error(lua, "ERR Invalid command passed to redis.acl_check_cmd()");
  }
  if (!command->accepts(request_.size())) {
    lua::raise_error(lua, "ERR Wrong number of args for redis.acl_check_cmd()");
  }
  const auto reason = dispatcher_.denial(run_->call.client, *command, request_, Origin::Inquiry);
  lua_pushboolean(lua, reason ? 0 : 1);
  return 1;
}

int Runner::set_protocol(lua_State* lua) {
  if (lua_gettop(lua) != 1) lua::raise_error(lua, "ERR redis.setresp() requires one argument.");
  const int64_t version = lua::to_whole(lua_tonumber(lua, 1));
  if (version != 2 && version != 3) lua::raise_error(lua, "ERR RESP version must be 2 or 3.");
  run_->protocol = static_cast<Protocol>(version);
  return 0;
}

void Runner::add_functions(lua_State* lua) {
  lua::add_functions(lua,
                     {{"call", on_runner<&Runner::call>},
                      {"pcall", on_runner<&Runner::protected_call>},
                      {"acl_check_cmd", on_runner<&Runner::check_permission>},
                      {"setresp", on_runner<&Runner::set_protocol>}},
                     this);
}

}  // namespace mayfly
