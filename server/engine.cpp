#include "server/engine.hpp"

#include "server/commands/families.hpp"

namespace mayfly {

Engine::Engine(Configuration& configuration, Clock& clock, Host& host, const Seeds& seeds)
    : keyspace(configuration.settings().databases, seeds.hash_secret, seeds.draws),
      effects(keyspace.gate()),
      clients(configuration.settings(), clock, stats),
      slowlog(configuration.settings()),
      memory(keyspace, host),
      cron({configuration.settings(), clock, keyspace, clients, memory, stats}),
      dispatcher(
          {configuration.settings(), clock, commands, keyspace, effects, clients, slowlog, stats}),
      pipeline(dispatcher) {
  add_data_commands(commands);
  memory.mark_startup();
}

}  // namespace mayfly
