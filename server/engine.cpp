#include "server/engine.hpp"

#include <fmt/format.h>

#include "server/admin/families.hpp"
#include "server/commands/families.hpp"

namespace mayfly {

Engine::Engine(Configuration& configuration, Clock& clock, Host& host, const Seeds& seeds)
    : keyspace(configuration.settings().databases, seeds.hash_secret, seeds.draws),
      effects(keyspace.gate()),
      blocked(keyspace, clock),
      clients(configuration.settings(), clock, stats, blocked),
      slowlog(configuration.settings()),
      memory(keyspace, host),
      cron({configuration.settings(), clock, keyspace, clients, memory, stats}),
      dispatcher({configuration.settings(), clock, commands, keyspace, effects, clients, blocked,
                  slowlog, stats}),
      pipeline(dispatcher) {
  add_data_commands(commands);
  add_connection_commands(commands, stats);
  add_client_commands(commands, clients, blocked, clock);
  add_command_commands(commands);
  add_config_commands(commands, {configuration, host, commands, cron, memory, stats});
  add_info_command(commands,
                   {configuration, clock, host, commands, keyspace, clients, blocked, cron, memory,
                    stats, fmt::format("{:02x}", fmt::join(seeds.run_id, "")), clock.steady()});
  add_memory_commands(commands, memory, clients, host);
  add_process_commands(commands, clock, host, cron);
  add_slowlog_commands(commands, slowlog);
  add_standalone_commands(commands);
  memory.mark_startup();
}

}  // namespace mayfly
