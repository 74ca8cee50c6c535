#include <functional>

#include "server/admin/families.hpp"
#include "server/admin/memory_report.hpp"
#include "server/commands/arguments.hpp"
#include "server/dispatch/call.hpp"
#include "server/dispatch/usage.hpp"

namespace mayfly {
namespace {

struct MemoryParts {
  MemoryKeeper& memory;
  const Clients& clients;
  const Host& host;

  MemoryReport report(const Call& call) const { return {memory, call.keyspace, clients, host}; }
};

// Every value knows its size, so SAMPLES is only checked.
void usage(Call& call) {
  for (Options options(call.args, 3); !options.done();) {
    if (!options.take("SAMPLES", 1) || to_integer(options.next()) < 0) fail_syntax();
  }
  const Key key = call.database.peek(call.args[2]);
  key ? call.reply.integer(key.memory_bytes()) : call.reply.null();
}

void stats(const MemoryParts& parts, Call& call) {
  const MemoryReport report = parts.report(call);
  const std::pair<std::string_view, size_t> sizes[] = {
      {"peak.allocated", report.peak},
      {"total.allocated", report.used},
      {"startup.allocated", report.startup},
      {"clients.normal", report.clients},
      {"overhead.db.hashtable.lut", report.tables},
      {"overhead.total", report.overhead()},
      {"keys.count", report.keys},
      {"keys.bytes-per-key", report.keys == 0 ? 0 : report.since_startup() / report.keys},
      {"dataset.bytes", report.dataset()},
      {"slabs.allocated", report.slabs_used},
      {"slabs.resident", report.slabs_resident},
      {"fragmentation.bytes", report.fragmentation_bytes()},
  };
  const std::pair<std::string_view, double> shares[] = {
      {"dataset.percentage", report.dataset_percent()},
      {"peak.percentage", report.peak_percent()},
      {"fragmentation", report.fragmentation_ratio()},
  };
  call.reply.map(std::size(sizes) + std::size(shares));
  for (const auto& [name, size] : sizes) call.reply.field(name, size);
  for (const auto& [name, share] : shares) {
    call.reply.bulk(name);
    call.reply.decimal(share);
  }
}

void diagnose_memory(const MemoryParts& parts, Call& call) {
  constexpr size_t kWorthMentioning = size_t{32} << 20;
  const MemoryReport report = parts.report(call);
  std::string findings;
  if (report.resident > report.used + report.used / 2 + kWorthMentioning) {
    findings += fmt::format(
        "{} bytes are resident, but only {} are in use. Mayfly gives the rest back by itself; "
        "MEMORY PURGE does so sooner, and more thoroughly.\n",
        report.resident, report.used);
  }
  if (report.clients > report.used / 4 + kWorthMentioning) {
    findings += fmt::format("Clients' buffers take {} bytes. See tot-mem in CLIENT LIST.\n",
                            report.clients);
  }
  call.reply.verbatim(findings.empty() ? "Nothing about the use of memory stands out.\n"
                                       : findings);
}

void malloc_stats(const MemoryParts& parts, Call& call) {
  const MemoryReport report = parts.report(call);
  call.reply.verbatim(fmt::format("slabs in use: {}\nslabs resident: {}\ngeneral heap in use: {}\n",
                                  report.slabs_used, report.slabs_resident,
                                  parts.host.heap_bytes()));
}

void purge(const MemoryParts& parts, Call& call) {
  parts.memory.purge();
  call.reply.ok();
}

}  // namespace

void add_memory_commands(CommandTable& table, MemoryKeeper& memory, Clients& clients,
                         const Host& host) {
  const MemoryParts parts{memory, clients, host};
  // clang-format off
  table.add(Group::Server, {
    {.name = "memory", .arity = -2, .since = "4.0.0", .summary = "Looks at the use of memory."},
    {.name = "memory|usage", .arity = -3, .flags = kReadOnly | kBrief, .keys = {key_at(2, kRO)},
     .since = "4.0.0", .syntax = "key [SAMPLES count:integer]",
     .summary = "Gives the bytes that a key and its value take.", .handler = usage},
    {.name = "memory|stats", .arity = 2, .tips = kReportOfEachShard, .since = "4.0.0",
     .summary = "Breaks down the server's memory.", .handler = std::bind_front(stats, parts)},
    {.name = "memory|doctor", .arity = 2, .tips = kReportOfEachShard, .since = "4.0.0",
     .summary = "Points out wasted memory.", .handler = std::bind_front(diagnose_memory, parts)},
    {.name = "memory|malloc-stats", .arity = 2, .tips = kReportOfEachShard, .since = "4.0.0",
     .summary = "Gives the allocators' totals.", .handler = std::bind_front(malloc_stats, parts)},
    {.name = "memory|purge", .arity = 2, .tips = kOnAllShards, .since = "4.0.0",
     .summary = "Starts giving all spare memory back to the operating system.",
     .handler = std::bind_front(purge, parts)},
    help_row("memory|help", "4.0.0"),
  });
  // clang-format on
}

}  // namespace mayfly
