// The families of commands that work on the server rather than on data. Each lives in the file of
// its name, and is given the parts that it needs, which must outlive the table.
#pragma once

#include <string>

#include "conf/configuration.hpp"
#include "server/clients/blocked_clients.hpp"
#include "server/clients/clients.hpp"
#include "server/cron.hpp"
#include "server/diagnostics/slowlog.hpp"
#include "server/dispatch/command_table.hpp"
#include "server/host.hpp"
#include "server/replication/replication_commands.hpp"

namespace mayfly {

class Access;
class Confirmations;
class Dispatcher;
class LatencyMonitor;
class Monitors;
class Persistence;
class PubSub;
class Scripts;
class Shutdown;
class Snapshots;
class Tracking;
class Watches;

struct ClientParts {
  const Clock& clock;
  const Users& users;
  Clients& clients;
  BlockedClients& blocked;
  Confirmations& confirmations;
  Pause& pause;
  Dispatcher& dispatcher;
};

struct ConfigParts {
  Configuration& configuration;
  Configuration::Apply apply;
  const Users& users;
  CommandTable& commands;
  Cron& cron;
  MemoryKeeper& memory;
  Scripts& scripts;
  ServerStats& stats;
};

struct InfoParts {
  const Configuration& configuration;
  const Clock& clock;
  const Host& host;
  const CommandTable& commands;
  Keyspace& keyspace;
  Clients& clients;
  const BlockedClients& blocked;
  const Pause& pause;
  const PubSub& pubsub;
  const Tracking& tracking;
  const Watches& watches;
  const Cron& cron;
  const MemoryKeeper& memory;
  const Scripts& scripts;
  const Effects& effects;
  const Snapshots& snapshots;
  const Persistence& persistence;
  ReplicationParts replication;
  const ServerStats& stats;
  std::string run_id;
  SteadyTime started_at;
};

struct ProcessParts {
  Clock& clock;
  Cron& cron;
  const Dispatcher& dispatcher;
  const Snapshots& snapshots;
  Persistence& persistence;
  Shutdown& shutdown;
};

void add_client_commands(CommandTable& table, const ClientParts& parts);
void add_command_commands(CommandTable& table);
void add_config_commands(CommandTable& table, const ConfigParts& parts);
void add_connection_commands(CommandTable& table, Clients& clients, Access& access);
void add_info_command(CommandTable& table, const InfoParts& parts);
void add_latency_commands(CommandTable& table, LatencyMonitor& latency);
void add_memory_commands(CommandTable& table, MemoryKeeper& memory, Clients& clients,
                         const Host& host);
void add_monitor_command(CommandTable& table, Monitors& monitors);
void add_process_commands(CommandTable& table, const ProcessParts& parts);
void add_slowlog_commands(CommandTable& table, Slowlog& slowlog);
void add_standalone_commands(CommandTable& table);

}  // namespace mayfly
