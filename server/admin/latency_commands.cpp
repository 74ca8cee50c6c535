#include <functional>
#include <set>

#include "server/admin/families.hpp"
#include "server/diagnostics/latency_monitor.hpp"
#include "server/dispatch/call.hpp"
#include "server/dispatch/usage.hpp"

namespace mayfly {
namespace {

void reply_spike(ReplyWriter& reply, const LatencyMonitor::Spike& spike) {
  reply.integer(spike.time.time_since_epoch().count());
  reply.integer(spike.length.count());
}

void latest(LatencyMonitor& latency, Call& call) {
  call.reply.array(latency.events.size());
  for (const auto& [event, history] : latency.events) {
    call.reply.array(4);
    call.reply.bulk(event);
    reply_spike(call.reply, history.spikes.back());
    call.reply.integer(history.worst.count());
  }
}

void history(LatencyMonitor& latency, Call& call) {
  const auto found = latency.events.find(call.args[2]);
  if (found == latency.events.end()) return call.reply.array(0);
  call.reply.array(found->second.spikes.size());
  for (const LatencyMonitor::Spike& spike : found->second.spikes) {
    call.reply.array(2);
    reply_spike(call.reply, spike);
  }
}

void graph(LatencyMonitor& latency, Call& call) {
  constexpr int64_t kWidth = 50;
  const auto found = latency.events.find(call.args[2]);
  if (found == latency.events.end()) {
    fail("ERR No samples available for event '{}'", excerpt(call.args[2]));
  }
  std::string text;
  for (const auto& [time, length] : found->second.spikes) {
    const auto age = std::chrono::floor<std::chrono::seconds>(call.now() - time);
    text += fmt::format("{:>7} s ago {:>7} ms {}\n", age.count(), length.count(),
                        std::string(kWidth * length / found->second.worst, '#'));
  }
  call.reply.verbatim(text);
}

void doctor(LatencyMonitor& latency, Call& call) {
  std::string text;
  for (const auto& [event, history] : latency.events) {
    text += fmt::format("{}: slow in {} recent seconds, at worst {} ms. See SLOWLOG GET.\n", event,
                        history.spikes.size(), history.worst.count());
  }
  if (!latency.is_on()) text += "Set latency-monitor-threshold to have spikes recorded.\n";
  call.reply.verbatim(text.empty() ? "Nothing has reached latency-monitor-threshold.\n" : text);
}

void forget_spikes(LatencyMonitor& latency, Call& call) {
  const size_t before = latency.events.size();
  if (call.args.size() == 2) latency.events.clear();
  for (const std::string_view event : call.args.subspan(2)) latency.events.erase(event);
  call.reply.integer(before - latency.events.size());
}

// The calls up to each power of two of microseconds, where that count grows.
void reply_histogram(ReplyWriter& reply, const Histogram& nanoseconds) {
  std::vector<std::pair<uint64_t, uint64_t>> steps;
  for (uint64_t limit = 1, seen = 0; seen < nanoseconds.count(); limit *= 2) {
    const uint64_t count = nanoseconds.count_up_to(1000 * limit);
    if (count > seen) steps.emplace_back(limit, seen = count);
  }
  reply.map(2);
  reply.field("calls", nanoseconds.count());
  reply.bulk("histogram_usec");
  reply.map(steps.size());
  for (const auto& [limit, count] : steps) {
    reply.integer(limit);
    reply.integer(count);
  }
}

void histogram(const CommandTable& table, Call& call) {
  std::set<const Command*> named;
  for (const std::string_view name : call.args.subspan(2)) named.insert(table.find(name));
  std::vector<const Command*> shown;
  for (const Command& command : table.all()) {
    const bool is_wanted =
        named.empty() || named.contains(&command) || named.contains(&command.top_level());
    if (is_wanted && command.stats.latency_nanoseconds.count() > 0) shown.push_back(&command);
  }
  call.reply.map(shown.size());
  for (const Command* command : shown) {
    call.reply.bulk(command->name);
    reply_histogram(call.reply, command->stats.latency_nanoseconds);
  }
}

}  // namespace

void add_latency_commands(CommandTable& table, LatencyMonitor& latency) {
  constexpr std::string_view kReport =
      "nondeterministic_output request_policy:all_nodes response_policy:special";
  const auto on_spikes = [&](auto handler) { return std::bind_front(handler, std::ref(latency)); };
  // clang-format off
  table.add(Group::Server, {
    {.name = "latency", .arity = -2, .since = "2.8.13", .summary = "Looks at what took long."},
    {.name = "latency|latest", .arity = 2, .flags = kOperator, .tips = kReport, .since = "2.8.13",
     .summary = "Gives the last and the worst spike of each kind.", .handler = on_spikes(latest)},
    {.name = "latency|history", .arity = 3, .flags = kOperator, .tips = kReport, .since = "2.8.13",
     .syntax = "event", .summary = "Lists the recent spikes of one kind.",
     .handler = on_spikes(history)},
    {.name = "latency|graph", .arity = 3, .flags = kOperator, .tips = kReport, .since = "2.8.13",
     .syntax = "event", .summary = "Draws the recent spikes of one kind.",
     .handler = on_spikes(graph)},
    {.name = "latency|doctor", .arity = 2, .flags = kOperator, .tips = kReport, .since = "2.8.13",
     .summary = "Sums up the spikes in words.", .handler = on_spikes(doctor)},
    {.name = "latency|reset", .arity = -2, .flags = kOperator,
     .tips = "request_policy:all_nodes response_policy:agg_sum", .since = "2.8.13",
     .syntax = "[event...]", .summary = "Forgets spikes.", .handler = on_spikes(forget_spikes)},
    {.name = "latency|histogram", .arity = -2, .flags = kOperator, .tips = kReport,
     .since = "7.0.0", .syntax = "[command...]",
     .summary = "Gives the distribution of the times that commands took.",
     .handler = std::bind_front(histogram, std::cref(table))},
    help_row("latency|help", "2.8.13"),
  });
  // clang-format on
}

}  // namespace mayfly
