#pragma once

#include <string_view>

#include "conf/settings.hpp"
#include "server/clients.hpp"
#include "server/dispatch/call.hpp"
#include "server/dispatch/command_table.hpp"
#include "server/slowlog.hpp"
#include "server/stats.hpp"

namespace mayfly {

// Runs one request: checks that it may run, calls its handler, and records its effects, its errors
// and its time.
class Dispatcher {
 public:
  struct Parts {
    const Settings& settings;
    const Clock& clock;
    const CommandTable& commands;
    Keyspace& keyspace;
    Effects& effects;
    Clients& clients;
    BlockedClients& blocked;
    Slowlog& slowlog;
    ServerStats& stats;
  };

  explicit Dispatcher(const Parts& parts) : parts_(parts) {}

  const Parts& parts() const { return parts_; }

  // Brings the keyspace's time up to date, and returns the steady time. It is due before a batch of
  // requests: they have all arrived by then, so one reading serves them until one of them is slow.
  SteadyTime read_clock();
  SteadyTime last_reading() const { return last_reading_; }

  // `command` is what the table resolved `arguments` to, and `size` the request's length in bytes.
  void dispatch(Client& client, Command* command, Arguments arguments, size_t size);

  // Runs again the commands of blocked clients whose keys have changed. It is due after anything
  // that may change a key.
  void serve_blocked() {
    if (parts_.blocked.has_ready_keys()) [[unlikely]] {
      retry_blocked();
    }
  }

  // Writes an error reply, and counts it.
  void reply_error(Client& client, std::string_view message);

 private:
  void refuse(Client& client, Command* command, Arguments arguments);
  void retry_blocked();
  void run_handler(Client& client, Command& command, Arguments arguments);
  void execute(Client& client, Command& command, Arguments arguments);
  void account(const Client& client, Command& command, Arguments arguments, uint64_t weight);

  Parts parts_;
  SteadyTime last_reading_;
  SteadyTime wall_read_at_;
  bool reading_is_fresh_ = false;  // No command has run since.
};

}  // namespace mayfly
