#include <functional>

#include <spdlog/spdlog.h>

#include "server/admin/families.hpp"
#include "server/dispatch/call.hpp"
#include "server/dispatch/usage.hpp"
#include "server/scripting/scripts.hpp"

namespace mayfly {
namespace {

void get(const ConfigParts& parts, Call& call) {
  const std::vector<NamedValue> values = parts.configuration.get(call.args.subspan(2));
  call.reply.map(values.size());
  for (const auto& [name, value] : values) call.reply.bulks(name, value);
}

void set(const ConfigParts& parts, Call& call) {
  try {
    parts.configuration.set(call.args.subspan(2), {call.client.peer.is_local, parts.apply});
  } catch (const ConfigError& error) {
    fail("ERR {}", error.what());
  }
  call.reply.ok();
}

void rewrite(const ConfigParts& parts, Call& call) {
  try {
    parts.configuration.rewrite(parts.users.lines_for_config());
  } catch (const ConfigError& error) {
    spdlog::warn("CONFIG REWRITE failed: {}", error.what());
    fail("ERR {}", error.what());
  }
  spdlog::info("CONFIG REWRITE has updated the config file");
  call.reply.ok();
}

void resetstat(const ConfigParts& parts, Call& call) {
  parts.stats = {};
  call.gate().stats = {};
  parts.cron.reset_stats();
  parts.memory.reset_peak();
  parts.scripts.reset_statistics();
  for (Command& command : parts.commands.all()) command.stats = {};
  call.reply.ok();
}

}  // namespace

void add_config_commands(CommandTable& table, const ConfigParts& parts) {
  // clang-format off
  table.add(Group::Server, {
    {.name = "config", .arity = -2, .since = "2.0.0", .summary = "Reads and changes directives."},
    {.name = "config|get", .arity = -3, .flags = kOperator, .since = "2.0.0",
     .syntax = "parameter...", .summary = "Gives the directives that match names or patterns.",
     .handler = std::bind_front(get, parts)},
    {.name = "config|set", .arity = -4, .flags = kOperator, .tips = kOnAllNodes, .since = "2.0.0",
     .syntax = "(parameter value)...", .summary = "Changes directives: all of them, or none.",
     .handler = std::bind_front(set, parts)},
    {.name = "config|rewrite", .arity = 2, .flags = kOperator, .tips = kOnAllNodes,
     .since = "2.8.0", .summary = "Writes the values in force to the config file.",
     .handler = std::bind_front(rewrite, parts)},
    {.name = "config|resetstat", .arity = 2, .flags = kOperator, .tips = kOnAllNodes,
     .since = "2.0.0", .summary = "Sets the counters of INFO back to zero.",
     .handler = std::bind_front(resetstat, parts)},
    help_row("config|help", "5.0.0"),
  });
  // clang-format on
}

}  // namespace mayfly
