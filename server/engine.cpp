#include "server/engine.hpp"

#include "server/access/acl_commands.hpp"
#include "server/access/startup.hpp"
#include "server/admin/families.hpp"
#include "server/commands/families.hpp"
#include "server/persistence/persistence_commands.hpp"
#include "server/pubsub/families.hpp"
#include "server/survey/survey_commands.hpp"
#include "server/transactions/transaction_commands.hpp"

namespace mayfly {

Engine::Engine(Configuration& configuration, Clock& clock, Host& host, const Seeds& seeds)
    : settings(configuration.settings()),
      identifiers(seeds.identifiers),
      keyspace(settings.databases, seeds.hash_secret, seeds.draws),
      effects(keyspace.gate()),
      rules(settings, keyspace, effects, stats),
      users(settings, commands),
      access(settings, clock, users, stats),
      clients(settings, clock, stats, users),
      blocked(keyspace, clock),
      watches(keyspace, clients),
      pubsub(keyspace.arena(), clients),
      notifications(keyspace.gate(), pubsub),
      tracking(settings, keyspace, clients),
      monitors(clients, clock),
      surveys(clock, keyspace, clients),
      slowlog(settings),
      latency(settings),
      timekeeper(settings, clock, keyspace.gate(), slowlog, latency),
      pause(clock, timekeeper, clients, keyspace.gate()),
      memory(keyspace, host),
      limit(settings, clock, keyspace, memory, effects),
      admission(limit),
      cron({settings, clock, keyspace, clients, blocked, pause, memory, limit, stats}),
      dispatcher({settings, host, commands, keyspace, effects, rules, clients, blocked, pause,
                  access, admission, tracking, watches, monitors, timekeeper, stats}),
      scripts(dispatcher, settings, clock),
      snapshots({settings, clock, host, keyspace, scripts, memory, limit, dispatcher}),
      persistence({settings, clock, host, keyspace, effects, clients, admission, scripts, snapshots,
                   dispatcher, identifiers}),
      replication({configuration, clock, host, keyspace, effects, rules, clients, blocked, pause,
                   admission, dispatcher, limit, snapshots, persistence.log, identifiers, stats}),
      failover(clock, replication, pause),
      shutdown({settings, clock, host, pause, dispatcher, snapshots, persistence, replication}),
      host_(host),
      pipelines_{Pipeline(dispatcher), Pipeline(dispatcher)} {
  clients.on_reset([this](Client& client) { blocked.release(client); });
  notifications.configure(settings.notify_keyspace_events);

  const ReplicationParts roles{settings, clock, replication, failover, stats};
  add_data_commands(commands);
  add_survey_commands(commands, surveys);
  add_transaction_commands(commands, dispatcher, watches);
  add_pubsub_commands(commands, pubsub, std::bind_front(&Replication::forward, &replication));
  add_scripting_commands(commands, scripts);
  add_connection_commands(commands, clients, access);
  add_client_commands(
      commands, {clock, users, clients, blocked, replication.confirmations, pause, dispatcher});
  add_tracking_commands(commands, tracking, clients);
  add_acl_commands(commands, access, clients, pubsub);
  add_command_commands(commands);
  add_config_commands(commands, {configuration, std::bind_front(&Engine::apply_settings, this),
                                 users, commands, cron, memory, scripts, stats});
  add_info_command(commands, {configuration, clock,       host,   commands, keyspace,
                              clients,       blocked,     pause,  pubsub,   tracking,
                              watches,       cron,        memory, scripts,  effects,
                              snapshots,     persistence, roles,  stats,    identifiers.next(),
                              clock.steady()});
  add_monitor_command(commands, monitors);
  add_latency_commands(commands, latency);
  add_memory_commands(commands, memory, clients, host);
  add_process_commands(commands, {clock, cron, dispatcher, snapshots, persistence, shutdown});
  add_save_commands(commands, persistence, snapshots);
  add_transfer_commands(commands, persistence.migrator);
  add_role_commands(commands, roles);
  add_sync_commands(commands, roles);
  add_slowlog_commands(commands, slowlog);
  add_standalone_commands(commands);

  configure_access(configuration, commands, users);
  memory.mark_startup();
}

void Engine::maintain() {
  rules.settle();
  surveys.maintain();
  shutdown.poll();
  replication.maintain();
  dispatcher.serve_blocked();
  if (shutdown.has_begun()) return;
  failover.maintain();
  persistence.maintain();
}

void Engine::commit() {
  effects.distribute();
  persistence.log.commit();
  replication.replicas.feed();
}

std::optional<SteadyTime> Engine::next_alarm() const {
  return earlier_of(earlier_of(cron.next_alarm(), surveys.next_alarm()),
                    earlier_of(persistence.next_alarm(), replication.next_alarm()));
}

// Those that can fail come first.
void Engine::apply_settings(const Settings& previous) {
  persistence.apply_settings(previous);
  host_.apply_settings(previous);
  limit.apply_settings();
  replication.apply_settings();
  rules.apply_settings();
  if (settings.requirepass != previous.requirepass) users.apply_requirepass();
  notifications.configure(settings.notify_keyspace_events);
}

}  // namespace mayfly
