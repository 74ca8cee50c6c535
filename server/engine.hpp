#pragma once

#include "conf/configuration.hpp"
#include "server/clients.hpp"
#include "server/cron.hpp"
#include "server/dispatch/pipeline.hpp"
#include "server/host.hpp"

namespace mayfly {

// The randomness that an engine is given. The same seeds replay the same run.
struct Seeds {
  HashSecret hash_secret{};
  uint64_t draws = 0;
  std::array<uint8_t, 20> run_id{};
};

// The whole server but for its sockets and its clock. This class only builds the parts and connects
// them: whoever drives it uses them directly, and none of them knows of it.
class Engine {
 public:
  Engine(Configuration& configuration, Clock& clock, Host& host, const Seeds& seeds);

  ServerStats stats;
  Keyspace keyspace;
  Effects effects;
  BlockedClients blocked;
  Clients clients;
  Slowlog slowlog;
  MemoryKeeper memory;
  Cron cron;
  CommandTable commands;
  Dispatcher dispatcher;
  Pipeline pipeline;
};

}  // namespace mayfly
