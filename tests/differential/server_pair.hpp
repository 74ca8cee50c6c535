#pragma once

#include <string>
#include <vector>

#include "support/server_process.hpp"

namespace mayfly::test {

// Mayfly and Redis, started alike, with a connection to each in the given version of RESP.
struct ServerPair {
  explicit ServerPair(int protocol, const std::vector<std::string>& arguments = {})
      : mayfly_server(mayfly_binary(), arguments), redis_server(redis_binary(), arguments) {
    if (protocol == 2) return;
    mayfly.call({"HELLO", std::to_string(protocol)});
    redis.call({"HELLO", std::to_string(protocol)});
  }

  ServerProcess mayfly_server;
  ServerProcess redis_server;
  RespClient mayfly = mayfly_server.connect();
  RespClient redis = redis_server.connect();
};

// The names in COMMAND LIST, sorted, but for those that Redis 8.8 lacks. Subcommands appear as
// "client|list".
std::vector<std::string> command_names(RespClient& client);

}  // namespace mayfly::test
