#include "server/dispatch/dispatcher.hpp"

#include <utility>

#include "server/clients/pause.hpp"
#include "server/diagnostics/monitors.hpp"
#include "server/dispatch/unknown_command.hpp"
#include "server/host.hpp"
#include "server/pubsub/tracking.hpp"
#include "server/transactions/watches.hpp"

namespace mayfly {
namespace {

constexpr size_t kMaxErrorCodes = 128;

// What a log or a primary sends besides writes. Before 7.0, Redis sent scripts too.
bool is_framing(const Command& command) {
  constexpr std::string_view kNames[] = {"multi",    "exec",        "select",      "ping",
                                         "replconf", "script|load", "script|flush"};
  return std::ranges::contains(kNames, command.name);
}

// Keeps pushes out of the middle of a client's reply.
class Running {
 public:
  explicit Running(Client& client) : client_(client) { client.is_running = true; }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() {
    client_.is_running = false;
    if (client_.deferred_pushes) [[unlikely]] {
      client_.reply.buffer().take(client_.deferred_pushes->buffer());
      client_.deferred_pushes.reset();
    }
  }

 private:
  Client& client_;
};

}  // namespace

Dispatcher::Atomic::Atomic(Dispatcher& dispatcher)
    : parts_(dispatcher.parts_), is_outermost_(!parts_.timekeeper.is_held()) {
  if (!is_outermost_) return;
  parts_.timekeeper.set_held(true);
  parts_.effects.begin_transaction();
}

Dispatcher::Atomic::~Atomic() {
  if (!is_outermost_) return;
  parts_.effects.end_transaction();
  parts_.timekeeper.set_held(false);
  parts_.pause.update_hiding();
}

inline void Dispatcher::run_handler(Client& client, Command& command, Arguments arguments,
                                    ReplyWriter& reply) {
  Keyspace& keyspace = parts_.keyspace;
  parts_.rules.settle();
  const uint64_t changes_before = keyspace.gate().change_count();
  keyspace.gate().begin_command(!client.no_touch);
  Call call(command, arguments, client, reply, keyspace, keyspace.database(client.database),
            parts_.settings, parts_.effects, parts_.blocked,
            parts_.timekeeper.is_held() || client.role != Client::Role::Normal);
  try {
    command.handler(call);
  } catch (const CommandError& error) {
    ++command.stats.failed_calls;
    parts_.rules.forget_uses();
    reply_error(reply, error.what());
  }
  const bool has_effects =
      parts_.effects.is_enabled() && keyspace.gate().change_count() != changes_before;
  if (has_effects && command.has(kWrite) && !call.has_own_effects()) {
    const Command& top = command.top_level();
    call.effect(top.called == top.name ? arguments[0] : top.name, arguments.subspan(1));
  }
  parts_.rules.settle();
  if (has_effects) client.written_through = parts_.effects.position();
}

inline void Dispatcher::run(Client& client, Command& command, Arguments arguments, size_t size,
                            ReplyWriter& reply) {
  parts_.timekeeper.time(client, command, arguments, size, reply.buffer(),
                         [&] { run_handler(client, command, arguments, reply); });
  ++command.stats.calls;
  ++client.commands;
  ++parts_.stats.commands_processed;
}

// Nearly every request is one that nothing but its handler is concerned with.
inline bool Dispatcher::is_plain(const Client& client, const Command* command,
                                 Arguments arguments) const {
  return command != nullptr && command->accepts(arguments.size()) && client.authenticated &&
         client.user->is_unrestricted() && !client.transaction.is_open() &&
         !client.is_subscribed() && !client.is_tracking && client.wants_reply() &&
         !parts_.pause.may_hold() && parts_.monitors.empty() && !is_busy() &&
         !parts_.admission.is_concerned_with(*command);
}

bool Dispatcher::dispatch(Client& client, Command* command, Arguments arguments, size_t size) {
  client.last_command = command;
  const Running running(client);
  if (!is_plain(client, command, arguments)) [[unlikely]] {
    return dispatch_with_care(client, command, arguments, size);
  }
  run(client, *command, arguments, size, client.reply);
  return true;
}

[[gnu::noinline]] bool Dispatcher::dispatch_with_care(Client& client, Command* command,
                                                      Arguments arguments, size_t size) {
  std::optional<std::string> reason = refusal(client, command, arguments);
  if (!reason) {
    const Demands demands(client, *command, arguments);
    reason = refusal_by_state(demands);
    // A replica cannot catch up while a script runs, and that may never end.
    const bool may_pause =
        client.role == Client::Role::Normal && (parts_.pause.is_on() || !is_busy());
    if (!reason && may_pause && parts_.pause.hold(client, demands.of_any)) return false;
  }

  if (client.replies == Client::Replies::Skipping) client.replies = Client::Replies::On;
  if (client.replies == Client::Replies::SkipNext) client.replies = Client::Replies::Skipping;
  ReplyWriter& reply = writer_for(client);
  if (reason) {
    refuse(client, command, reply, std::move(*reason));
  } else if (client.transaction.is_open() && !command->has(kNotQueued)) {
    client.transaction.add(*command, arguments);
    reply.queued();
  } else {
    run_observed(client, *command, arguments, size, reply, Origin::Client);
  }
  if (client.is_tracking && command != nullptr) parts_.tracking.after_request(client, *command);
  return true;
}

std::optional<std::string> Dispatcher::refusal(const Client& client, const Command* command,
                                               Arguments arguments) {
  if (command == nullptr) return describe_unknown(parts_.commands, arguments);
  if (!command->accepts(arguments.size())) return arity_message(command->name);
  if (parts_.clients.needs_authentication(client) && !command->has(kNoAuth)) {
    return "NOAUTH Authentication required.";
  }
  if (client.transaction.is_open() && command->has(kNoMulti)) {
    return "ERR Command not allowed inside a transaction";
  }
  if (const auto reason = denial(client, *command, arguments, Origin::Client)) {
    return "NOPERM " + *reason;
  }
  if (client.is_subscribed() && !client.reply.is_resp3() && !command->has(kSubscriber)) {
    return fmt::format(
        "ERR Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are "
        "allowed in this context",
        command->name);
  }
  if ((client.is_monitor || client.role == Client::Role::Replica) &&
      command->has(kReadOnly | kWrite | kMayWrite)) {
    return "ERR Replica can't interact with the keyspace";
  }
  return std::nullopt;
}

std::optional<std::string> Dispatcher::refusal_by_state(const Demands& demands) {
  if (is_busy() && (demands.of_all & allowed_while_busy_) == 0) return std::string(busy_error_);
  if (const auto reason = parts_.admission.refusal(demands, !is_busy()))
    return std::string(*reason);
  return std::nullopt;
}

// A refusal spoils a transaction, and that of EXEC ends it.
void Dispatcher::refuse(Client& client, Command* command, ReplyWriter& reply, std::string reason) {
  if (command != nullptr) ++command->stats.rejected_calls;
  client.transaction.spoil();
  if (command != nullptr && command->name == "exec") {
    client.transaction.end();
    parts_.watches.unwatch(client);
    reason = "EXECABORT Transaction discarded because of: " +
             reason.substr(reason.starts_with("ERR ") ? 4 : 0);
  }
  reply_error(reply, reason);
}

ReplyWriter& Dispatcher::writer_for(Client& client) {
  return client.wants_reply() ? client.reply : discarded_replies_;
}

// A script is shown before the commands that it runs, and anything else once it has run.
void Dispatcher::run_observed(Client& client, Command& command, Arguments arguments, size_t size,
                              ReplyWriter& reply, Origin origin) {
  const auto show = [&] {
    parts_.monitors.show(client, command, arguments, origin == Origin::Script);
  };
  if (command.has(kSkipMonitor) && !parts_.monitors.empty()) show();
  run(client, command, arguments, size, reply);
  if (!command.has(kSkipMonitor) && !parts_.monitors.empty()) show();
  if (client.is_tracking) parts_.tracking.after_command(client, command, arguments);
}

void Dispatcher::run_nested(Client& client, Command& command, Arguments arguments,
                            ReplyWriter& reply, Origin origin) {
  run_observed(client, command, arguments, 0, reply, origin);
}

std::optional<std::string> Dispatcher::replay(Client& client, Command* command,
                                              Arguments arguments) {
  if (command == nullptr) return describe_unknown(parts_.commands, arguments);
  if (!command->accepts(arguments.size())) return arity_message(command->name);
  if (!command->has(kWrite | kMayWrite) && !is_framing(*command)) return "ERR it is no write";
  if (client.transaction.is_open() && !command->has(kNotQueued)) {
    client.transaction.add(*command, arguments);
    return std::nullopt;
  }
  client.last_command = command;
  first_discarded_error_.reset();
  run_observed(client, *command, arguments, 0, discarded_replies_, Origin::Client);
  return first_discarded_error_;
}

void Dispatcher::serve_while_busy(std::string_view busy_error, CommandFlags allowed) {
  busy_error_ = busy_error;
  allowed_while_busy_ = allowed;
  parts_.host.serve_others();
  busy_error_ = {};
}

// A blocked client's last command is the one that it waits in. Its rights may have changed since.
void Dispatcher::retry_blocked() {
  if (is_busy() || parts_.pause.is_on()) return;
  parts_.timekeeper.read_clock();
  const auto retry = [&](Client& client, Arguments arguments) {
    const Running running(client);
    Command& command = *client.last_command;
    if (const auto reason = denial(client, command, arguments, Origin::Client)) {
      return reply_error_to(client, "NOPERM " + *reason);
    }
    run_handler(client, command, arguments, writer_for(client));
    if (client.is_tracking) parts_.tracking.after_command(client, command, arguments);
  };
  while (parts_.blocked.has_ready_keys()) {
    parts_.blocked.serve_ready_keys(retry);
    parts_.rules.settle();
  }
  parts_.timekeeper.read_clock();
}

void Dispatcher::reply_error_to(Client& client, std::string_view message) {
  reply_error(writer_for(client), message);
}

void Dispatcher::reply_error(ReplyWriter& reply, std::string_view message) {
  reply.error(message);
  if (&reply == &discarded_replies_ && !first_discarded_error_) first_discarded_error_ = message;
  ++parts_.stats.error_replies;
  auto& counts = parts_.stats.errors_by_code;
  const std::string_view code = message.substr(0, message.find(' '));
  if (const auto known = counts.find(code); known != counts.end()) {
    ++known->second;
  } else if (counts.size() < kMaxErrorCodes) {
    counts.emplace(code, 1);
  }
}

}  // namespace mayfly
