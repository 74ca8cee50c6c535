#pragma once

#include <memory>

#include "conf/settings.hpp"
#include "server/engine.hpp"

namespace mayfly {

// The event loop, which drives an Engine from sockets, a timer and signals on the calling thread.
class Reactor {
 public:
  // This and listen() throw ConfigError.
  Reactor(Engine& engine, const Settings& settings, const Clock& clock);
  ~Reactor();

  void listen();

  // Returns after stop().
  void run();
  void stop();

  // As Host::serve_others(). Returns false once the reactor has been told to stop.
  bool serve_others();

  // As in socket_link.hpp.
  std::unique_ptr<Link> connect(Host& host, const std::string& name, const std::string& port);
  std::unique_ptr<Link> link_to(int descriptor);

  // Follows a change of `bind`, the ports, TLS or `hz`, or throws ConfigError.
  void apply_settings(const Settings& previous);

 private:
  class Loop;

  std::unique_ptr<Loop> loop_;
};

}  // namespace mayfly
