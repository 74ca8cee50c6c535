#pragma once

#include "conf/configuration.hpp"
#include "server/engine.hpp"
#include "server/host.hpp"
#include "server/net/reactor.hpp"

namespace mayfly {

// The engine in its real surroundings: this process, the system's clock and the network.
class Process final : private Host {
 public:
  // Builds the server, with its users and certificates, or throws ConfigError.
  explicit Process(Configuration& configuration);

  // Listens, or throws ConfigError, and serves until told to stop.
  void run();

 private:
  Identity identity() const override;
  Usage usage() const override;
  size_t heap_bytes() const override;
  void trim_heap() override;
  void apply_settings(const Settings& previous) override;
  void serve_others() override;
  void request_shutdown() override;

  const Settings& settings_;
  SystemClock clock_;
  Engine engine_;
  Reactor reactor_;
};

// For --check-config: throws the ConfigError that building the server would.
void rehearse(Configuration& configuration);

// Enters the working directory, starts the log and makes room for `maxclients` connections, or
// lowers it. Throws ConfigError.
void prepare_process(Configuration& configuration);

}  // namespace mayfly
