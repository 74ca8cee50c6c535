// Sends keys to another server for MIGRATE, while all clients wait.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/dispatch/call.hpp"
#include "server/host.hpp"

namespace mayfly {

struct Migration {
  struct Target {
    std::string host;
    std::string port;
    std::vector<std::string> credentials;
    int64_t database = 0;
    std::chrono::milliseconds patience{};

    bool operator==(const Target&) const = default;
  };

  Target target;
  Arguments keys;
  bool copies = false;
  bool replaces = false;
};

// Keys are usually migrated one after another, so the connection is kept for a moment.
class Migrator {
 public:
  Migrator(Host& host, const Clock& clock) : host_(host), clock_(clock) {}

  // A key is deleted only once the target has said that it has it.
  void run(Call& call, const Migration& migration);

  // Closes a connection that has gone unused.
  void maintain();

 private:
  void connect(const Migration::Target& target);
  void send(OutputBuffer& bytes);

  Host& host_;
  const Clock& clock_;
  std::unique_ptr<Conversation> connection_;  // Logged in to `target_`, and owed no reply.
  Migration::Target target_;
  SteadyTime last_used_;
};

}  // namespace mayfly
