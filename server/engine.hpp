#pragma once

#include "conf/configuration.hpp"
#include "server/clients/clients.hpp"
#include "server/cron.hpp"
#include "server/diagnostics/monitors.hpp"
#include "server/dispatch/pipeline.hpp"
#include "server/host.hpp"
#include "server/pubsub/notifications.hpp"
#include "server/pubsub/tracking.hpp"
#include "server/scripting/scripts.hpp"
#include "server/shutdown.hpp"
#include "server/survey/surveys.hpp"
#include "server/transactions/watches.hpp"

namespace mayfly {

// The randomness that an engine is given. The same seeds replay the same run.
struct Seeds {
  HashSecret hash_secret{};
  uint64_t draws = 0;
  uint64_t identifiers = 0;
};

// The whole server but for its sockets and its clock. This class only builds the parts and connects
// them: whoever drives it uses them directly, and none of them knows of it.
class Engine {
 public:
  // Throws ConfigError.
  Engine(Configuration& configuration, Clock& clock, Host& host, const Seeds& seeds);

  // There are two, since the first is in the middle of a batch while a script is busy.
  Pipeline& pipeline() { return pipelines_[dispatcher.is_busy() ? 1 : 0]; }

  // A turn of the loop ends with these two, and then replies may be sent. A turn that is taken from
  // within a command has only the second.
  void maintain();
  void commit();

  // When the next turn is due, if nothing happens before.
  std::optional<SteadyTime> next_alarm() const;

  // Each part is built from those before it.
  const Settings& settings;
  Identifiers identifiers;
  ServerStats stats;
  CommandTable commands;
  Keyspace keyspace;
  Effects effects;
  Rules rules;
  Users users;
  Access access;
  Clients clients;
  BlockedClients blocked;
  Watches watches;
  PubSub pubsub;
  Notifications notifications;
  Tracking tracking;
  Monitors monitors;
  Surveys surveys;
  Slowlog slowlog;
  LatencyMonitor latency;
  Timekeeper timekeeper;
  Pause pause;
  MemoryKeeper memory;
  MemoryLimit limit;
  Admission admission;
  Cron cron;
  Dispatcher dispatcher;
  Scripts scripts;
  Snapshots snapshots;
  Persistence persistence;
  Replication replication;
  Failover failover;
  Shutdown shutdown;

 private:
  void apply_settings(const Settings& previous);

  Host& host_;
  std::array<Pipeline, 2> pipelines_;
};

}  // namespace mayfly
