#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/child_process.hpp"
#include "support/descriptor.hpp"
#include "support/resp_client.hpp"

namespace mayfly::test {

// The server that was built with the tests, unless MAYFLY_SERVER names another.
std::string mayfly_binary();

// The peers, from MAYFLY_REDIS_SERVER, MAYFLY_VALKEY_SERVER and MAYFLY_OLD_REDIS_SERVER. These
// throw if that is not set.
std::string redis_binary();
std::string valkey_binary();
std::string old_redis_binary();

// A free loopback port. It stays bound without listening, so the kernel hands it to nobody else,
// while a server that sets SO_REUSEADDR can still take it.
class ReservedPort {
 public:
  ReservedPort();

  std::uint16_t port() const { return port_; }

 private:
  Descriptor socket_;
  std::uint16_t port_;
};

// A server that listens on a free port of 127.0.0.1 and saves nothing.
class ServerProcess : public ReservedPort, public ChildProcess {
 public:
  // `arguments` are `[FILE] [--name value...]...`, and may override `bind`. Returns once the server
  // answers, and throws with its log if it does not.
  explicit ServerProcess(const std::string& binary, std::vector<std::string> arguments = {});

  RespClient connect() const { return RespClient::tcp(port()); }
};

// Whether a server on this port of 127.0.0.1 replies to a PING, if only with an error other than
// LOADING.
bool answers(std::uint16_t port);

}  // namespace mayfly::test
