#include "server/engine.hpp"

#include <fmt/format.h>

#include "server/access/acl_commands.hpp"
#include "server/access/startup.hpp"
#include "server/admin/families.hpp"
#include "server/commands/families.hpp"
#include "server/pubsub/families.hpp"
#include "server/transactions/transaction_commands.hpp"

namespace mayfly {

Engine::Engine(Configuration& configuration, Clock& clock, Host& host, const Seeds& seeds)
    : settings(configuration.settings()),
      keyspace(settings.databases, seeds.hash_secret, seeds.draws),
      effects(keyspace.gate()),
      users(settings, commands),
      access(settings, clock, users, stats),
      clients(settings, clock, stats, users),
      blocked(keyspace, clock),
      pause(clients, keyspace.gate()),
      watches(keyspace, clients),
      pubsub(keyspace.arena(), clients),
      notifications(keyspace.gate(), pubsub),
      tracking(settings, keyspace, clients, stats),
      monitors(clients, clock),
      slowlog(settings),
      latency(settings),
      timekeeper(settings, clock, keyspace.gate(), slowlog, latency),
      memory(keyspace, host),
      cron({settings, clock, keyspace, clients, blocked, pause, memory, stats}),
      dispatcher({settings, host, commands, keyspace, effects, clients, blocked, pause, access,
                  tracking, watches, monitors, timekeeper, stats}),
      scripts(dispatcher, settings, clock),
      host_(host),
      pipelines_{Pipeline(dispatcher), Pipeline(dispatcher)} {
  clients.on_reset([this](Client& client) { blocked.release(client); });
  notifications.configure(settings.notify_keyspace_events);

  add_data_commands(commands);
  add_transaction_commands(commands, dispatcher, watches);
  add_pubsub_commands(commands, pubsub);
  add_scripting_commands(commands, scripts);
  add_connection_commands(commands, clients, access);
  add_client_commands(commands, {clock, users, clients, blocked, pause});
  add_tracking_commands(commands, tracking, clients);
  add_acl_commands(commands, access, clients, pubsub);
  add_command_commands(commands);
  add_config_commands(commands, {configuration, std::bind_front(&Engine::apply_settings, this),
                                 users, commands, cron, memory, scripts, stats});
  add_info_command(commands, {configuration, clock, host, commands, keyspace, clients, blocked,
                              pause, pubsub, tracking, watches, cron, memory, scripts, stats,
                              fmt::format("{:02x}", fmt::join(seeds.run_id, "")), clock.steady()});
  add_latency_commands(commands, latency, monitors);
  add_memory_commands(commands, memory, clients, host);
  add_process_commands(commands, clock, host, cron);
  add_slowlog_commands(commands, slowlog);
  add_standalone_commands(commands);

  configure_access(configuration, commands, users);
  memory.mark_startup();
}

// The host comes first, since only it can fail.
void Engine::apply_settings(const Settings& previous) {
  host_.apply_settings(previous);
  if (settings.requirepass != previous.requirepass) users.apply_requirepass();
  notifications.configure(settings.notify_keyspace_events);
}

}  // namespace mayfly
