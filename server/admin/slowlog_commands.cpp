#include <functional>
#include <ranges>

#include "server/admin/families.hpp"
#include "server/commands/arguments.hpp"
#include "server/dispatch/call.hpp"
#include "server/dispatch/usage.hpp"

namespace mayfly {
namespace {

void list_slow_commands(Slowlog& slowlog, Call& call) {
  if (call.args.size() > 3) fail_subcommand(call.args[0], call.args[1]);
  size_t count = 10;
  if (call.args.size() == 3) {  // -1, for all, wraps around.
    count = to_integer_between(call.args[2], -1, INT64_MAX,
                               "ERR count should be greater than or equal to -1");
  }
  count = std::min(count, slowlog.records().size());
  call.reply.array(count);
  for (const Slowlog::Record& record :
       std::views::take(slowlog.records(), static_cast<ptrdiff_t>(count))) {
    call.reply.array(6);
    call.reply.integer(record.id);
    call.reply.integer(record.time.time_since_epoch().count());
    call.reply.integer(record.duration.count());
    call.reply.bulk_array(record.arguments);
    call.reply.bulks(record.client_address, record.client_name);
  }
}

void len(Slowlog& slowlog, Call& call) {
  call.reply.integer(slowlog.records().size());
}

void forget_slow_commands(Slowlog& slowlog, Call& call) {
  slowlog.clear();
  call.reply.ok();
}

}  // namespace

void add_slowlog_commands(CommandTable& table, Slowlog& slowlog) {
  const auto on_log = [&](auto handler) { return std::bind_front(handler, std::ref(slowlog)); };
  // clang-format off
  table.add(Group::Server, {
    {.name = "slowlog", .arity = -2, .since = "2.2.12", .summary = "Looks at slow commands."},
    {.name = "slowlog|get", .arity = -2, .flags = kAdmin | kAnyTime,
     .tips = "request_policy:all_nodes nondeterministic_output", .since = "2.2.12",
     .syntax = "[count:integer]", .summary = "Lists the latest slow commands, newest first.",
     .handler = on_log(list_slow_commands)},
    {.name = "slowlog|len", .arity = 2, .flags = kAdmin | kAnyTime,
     .tips = "request_policy:all_nodes response_policy:agg_sum nondeterministic_output",
     .since = "2.2.12", .summary = "Counts the entries of the slow log.", .handler = on_log(len)},
    {.name = "slowlog|reset", .arity = 2, .flags = kAdmin | kAnyTime, .tips = kOnAllNodes,
     .since = "2.2.12", .summary = "Empties the slow log.", .handler = on_log(forget_slow_commands)},
    help_row("slowlog|help", "6.2.0"),
  });
  // clang-format on
}

}  // namespace mayfly
