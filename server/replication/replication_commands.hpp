#pragma once

#include "server/admin/info_text.hpp"
#include "server/dispatch/command_table.hpp"

namespace mayfly {

class Clock;
class Failover;
class Replication;
struct ServerStats;
struct Settings;

struct ReplicationParts {
  const Settings& settings;
  const Clock& clock;
  Replication& replication;
  Failover& failover;
  ServerStats& stats;
};

// Those that replicas send, and those that operators and applications do.
void add_sync_commands(CommandTable& table, const ReplicationParts& parts);
void add_role_commands(CommandTable& table, const ReplicationParts& parts);

// The Replication section of INFO.
void describe_replication(const ReplicationParts& parts, InfoText& info);

}  // namespace mayfly
