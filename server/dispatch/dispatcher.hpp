#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "conf/settings.hpp"
#include "server/access/access.hpp"
#include "server/clients/clients.hpp"
#include "server/diagnostics/stats.hpp"
#include "server/dispatch/admission.hpp"
#include "server/dispatch/call.hpp"
#include "server/dispatch/command_table.hpp"
#include "server/dispatch/origin.hpp"
#include "server/dispatch/timekeeper.hpp"
#include "server/rules/rules.hpp"

namespace mayfly {

class Host;
class Monitors;
class Pause;
class Tracking;
class Watches;

// Runs one request: checks that it may run, calls its handler, and records its effects, its errors
// and its time.
class Dispatcher {
 public:
  struct Parts {
    const Settings& settings;
    Host& host;
    const CommandTable& commands;
    Keyspace& keyspace;
    Effects& effects;
    Rules& rules;
    Clients& clients;
    BlockedClients& blocked;
    Pause& pause;
    Access& access;
    Admission& admission;
    Tracking& tracking;
    Watches& watches;
    Monitors& monitors;
    Timekeeper& timekeeper;
    ServerStats& stats;
  };

  // While one exists, time stands still, nothing blocks, and effects make one transaction.
  class Atomic {
   public:
    explicit Atomic(Dispatcher& dispatcher);
    Atomic(const Atomic&) = delete;
    Atomic& operator=(const Atomic&) = delete;
    ~Atomic();

   private:
    const Parts& parts_;
    bool is_outermost_;
  };

  explicit Dispatcher(const Parts& parts) : parts_(parts) {
    discarded_replies_.buffer().set_limit(0);
  }

  // For those who feed it commands: Pipeline, Replayer, EXEC and scripts. Other parts are given
  // what they need by the Engine.
  const Parts& parts() const { return parts_; }

  // `command` is what the table resolved `arguments` to, and `size` the request's length in bytes.
  // Returns false if the request has to wait out a pause.
  bool dispatch(Client& client, Command* command, Arguments arguments, size_t size);

  // Runs a command of a transaction or a script, which has been checked.
  void run_nested(Client& client, Command& command, Arguments arguments, ReplyWriter& reply,
                  Origin origin);

  // Runs or queues a command of a log or a primary, and returns the error if it fails.
  std::optional<std::string> replay(Client& client, Command* command, Arguments arguments);

  // Why the client's user may not run a command, if so.
  std::optional<std::string> denial(const Client& client, const Command& command,
                                    Arguments arguments, Origin origin) {
    if (client.user->is_unrestricted()) return std::nullopt;
    return parts_.access.deny(client, command, arguments, origin);
  }

  // For a script or a load that takes long: serves the other clients for a moment, and refuses with
  // this error their commands that lack the flag.
  void serve_while_busy(std::string_view busy_error, CommandFlags allowed);
  bool is_busy() const { return !busy_error_.empty(); }
  std::string_view busy_error() const { return busy_error_; }

  // Runs again the commands of blocked clients whose keys have changed. It is due after anything
  // that may change a key.
  void serve_blocked() {
    if (parts_.blocked.has_ready_keys()) [[unlikely]] {
      retry_blocked();
    }
  }

  // Writes an error reply, and counts it.
  void reply_error(ReplyWriter& reply, std::string_view message);

  // The same for a request that has blocked, whose client may not want the reply.
  void reply_error_to(Client& client, std::string_view message);

 private:
  bool is_plain(const Client& client, const Command* command, Arguments arguments) const;
  bool dispatch_with_care(Client& client, Command* command, Arguments arguments, size_t size);
  std::optional<std::string> refusal(const Client& client, const Command* command,
                                     Arguments arguments);
  std::optional<std::string> refusal_by_state(const Demands& demands);
  void refuse(Client& client, Command* command, ReplyWriter& reply, std::string reason);
  ReplyWriter& writer_for(Client& client);
  void run_observed(Client& client, Command& command, Arguments arguments, size_t size,
                    ReplyWriter& reply, Origin origin);
  void run(Client& client, Command& command, Arguments arguments, size_t size, ReplyWriter& reply);
  void run_handler(Client& client, Command& command, Arguments arguments, ReplyWriter& reply);
  void retry_blocked();

  Parts parts_;
  std::string_view busy_error_;
  CommandFlags allowed_while_busy_ = 0;
  std::optional<std::string> first_discarded_error_;
  ReplyWriter discarded_replies_;  // Its limit is 0, so it keeps nothing.
};

}  // namespace mayfly
