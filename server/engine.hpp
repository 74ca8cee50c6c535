#pragma once

#include "conf/configuration.hpp"
#include "server/clients.hpp"
#include "server/cron.hpp"
#include "server/dispatch/pipeline.hpp"
#include "server/host.hpp"
#include "server/monitors.hpp"
#include "server/pubsub/notifications.hpp"
#include "server/pubsub/tracking.hpp"
#include "server/scripting/scripts.hpp"
#include "server/transactions/watches.hpp"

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
  // Throws ConfigError.
  Engine(Configuration& configuration, Clock& clock, Host& host, const Seeds& seeds);

  // The first is in the middle of a batch while a script is busy.
  Pipeline& pipeline() { return pipelines_[dispatcher.is_busy() ? 1 : 0]; }

  const Settings& settings;
  ServerStats stats;
  CommandTable commands;
  Keyspace keyspace;
  Effects effects;
  Users users;
  Access access;
  Clients clients;
  BlockedClients blocked;
  Pause pause;
  Watches watches;
  PubSub pubsub;
  Notifications notifications;
  Tracking tracking;
  Monitors monitors;
  Slowlog slowlog;
  LatencyMonitor latency;
  Timekeeper timekeeper;
  MemoryKeeper memory;
  Cron cron;
  Dispatcher dispatcher;
  Scripts scripts;

 private:
  void apply_settings(const Settings& previous);

  Host& host_;
  std::array<Pipeline, 2> pipelines_;
};

}  // namespace mayfly
