#include <functional>

#include "server/admin/families.hpp"
#include "server/diagnostics/monitors.hpp"
#include "server/dispatch/call.hpp"

namespace mayfly {
namespace {

void monitor(Monitors& monitors, Call& call) {
  if (!call.may_block) fail("ERR MONITOR isn't allowed for DENY BLOCKING client");
  monitors.add(call.client);
  call.reply.ok();
}

}  // namespace

void add_monitor_command(CommandTable& table, Monitors& monitors) {
  // clang-format off
  table.add(Group::Server, {
    {.name = "monitor", .arity = 1, .flags = kOperator, .since = "1.0.0",
     .summary = "Shows this connection every command that runs, without passwords.",
     .handler = std::bind_front(monitor, std::ref(monitors))},
  });
  // clang-format on
}

}  // namespace mayfly
