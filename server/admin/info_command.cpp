// Monitoring tools parse INFO by Redis's section and field names. Mayfly's own fields follow them.
#include <algorithm>
#include <functional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conf/version.hpp"
#include "server/admin/families.hpp"
#include "server/admin/info_text.hpp"
#include "server/admin/memory_report.hpp"
#include "server/commands/arguments.hpp"
#include "server/dispatch/call.hpp"
#include "server/persistence/persistence_info.hpp"
#include "server/pubsub/pubsub.hpp"
#include "server/pubsub/tracking.hpp"
#include "server/scripting/scripts.hpp"
#include "server/transactions/watches.hpp"

namespace mayfly {
namespace {

using std::chrono::floor;

void write_server(const InfoParts& parts, InfoText& info) {
  const Settings& settings = parts.configuration.settings();
  const Host::Identity identity = parts.host.identity();
  const Duration uptime = parts.clock.steady() - parts.started_at;
  info.add("redis_version", kRedisVersion);
  info.add("server_name", "mayfly");
  info.add("mayfly_version", mayfly_version());
  info.add("redis_mode", "standalone");
  info.add("os", identity.operating_system);
  info.add("arch_bits", 8 * sizeof(void*));
  info.add("multiplexing_api", "epoll");
  info.add("process_id", identity.process_id);
  info.add("run_id", parts.run_id);
  info.add("tcp_port", settings.port);
  info.add("server_time_usec", parts.clock.precise_wall().time_since_epoch().count());
  info.add("uptime_in_seconds", floor<std::chrono::seconds>(uptime).count());
  info.add("uptime_in_days", floor<std::chrono::days>(uptime).count());
  info.add("hz", settings.hz);
  info.add("configured_hz", settings.hz);
  info.add("executable", identity.executable);
  info.add("config_file", parts.configuration.file_path());
}

void write_clients(const InfoParts& parts, InfoText& info) {
  size_t largest_input = 0;
  size_t largest_output = 0;
  size_t replicas = 0;
  size_t blocked = 0;
  for (const auto& [id, client] : parts.clients.all()) {
    largest_input = std::max(largest_input, client.input.capacity());
    largest_output = std::max(largest_output, client.reply.buffer().size());
    replicas += client.role == Client::Role::Replica ? 1 : 0;
    blocked += client.blocked ? 1 : 0;
  }
  info.add("connected_clients", parts.clients.size() - replicas);
  info.add("maxclients", parts.configuration.settings().maxclients);
  info.add("client_recent_max_input_buffer", largest_input);
  info.add("client_recent_max_output_buffer", largest_output);
  info.add("blocked_clients", blocked);
  info.add("tracking_clients", parts.tracking.client_count());
  info.add("pubsub_clients", parts.pubsub.client_count());
  info.add("watching_clients", parts.watches.client_count());
  info.add("total_watched_keys", parts.watches.key_count());
  info.add("paused_actions", parts.pause.name_of_scope());
  info.add("clients_in_timeout_table", parts.blocked.timeout_count());
  info.add("total_blocking_keys", parts.blocked.key_count());
}

// As in Redis, Lua's heaps are no part of used_memory.
void write_script_memory(const Scripts::Usage& usage, InfoText& info) {
  info.add_size("used_memory_lua", usage.script_heap_bytes);
  info.add("used_memory_vm_eval", usage.script_heap_bytes);
  info.add("used_memory_scripts_eval", usage.script_source_bytes);
  info.add("number_of_cached_scripts", usage.script_count);
  info.add("number_of_functions", usage.function_count);
  info.add("number_of_libraries", usage.library_count);
  info.add("used_memory_vm_functions", usage.function_heap_bytes);
  info.add_size("used_memory_vm_total", usage.script_heap_bytes + usage.function_heap_bytes);
  info.add("used_memory_functions", usage.library_source_bytes);
  info.add_size("used_memory_scripts", usage.script_source_bytes + usage.library_source_bytes);
}

void write_memory(const InfoParts& parts, InfoText& info) {
  const MemoryReport report(parts.memory, parts.keyspace, parts.clients, parts.host);
  const std::string_view policy = "maxmemory-policy";
  info.add_size("used_memory", report.used);
  info.add_size("used_memory_rss", report.resident);
  info.add_size("used_memory_peak", report.peak);
  info.add("used_memory_peak_perc", fmt::format("{:.2f}%", report.peak_percent()));
  info.add("used_memory_overhead", report.overhead());
  info.add("used_memory_startup", report.startup);
  info.add("used_memory_dataset", report.dataset());
  info.add("used_memory_dataset_perc", fmt::format("{:.2f}%", report.dataset_percent()));
  info.add_size("total_system_memory", parts.host.usage().system_memory_bytes);
  write_script_memory(parts.scripts.usage(), info);
  info.add_size("maxmemory", parts.configuration.settings().maxmemory);
  info.add("maxmemory_policy", parts.configuration.get({&policy, 1}).front().value);
  info.add("mem_fragmentation_ratio", report.fragmentation_ratio());
  info.add("mem_fragmentation_bytes", report.fragmentation_bytes());
  info.add("mem_not_counted_for_evict", parts.effects.backlog_bytes());
  info.add("mem_clients_normal", report.clients);
  info.add("mem_allocator", "mimalloc");
  info.add("active_defrag_running", int{parts.memory.compactor().is_running()});
  info.add("lazyfree_pending_objects", parts.keyspace.arena().trash.size());
  info.add("slabs_used_bytes", report.slabs_used);
  info.add("slabs_resident_bytes", report.slabs_resident);
  info.add("compaction_passes", parts.memory.compactor().passes());
}

void write_persistence(const InfoParts& parts, InfoText& info) {
  describe_persistence(parts.persistence, parts.snapshots, parts.configuration.settings(),
                       parts.clock, info);
}

void write_expiry_stats(const InfoParts& parts, InfoText& info) {
  using std::chrono::milliseconds;
  const KeyspaceStats& keys = parts.keyspace.gate().stats;
  const SampledCycle::Stats& cycle = parts.cron.cycle_stats();
  const uint64_t lazy = keys.reclaimed_by(Reclaimer::Lazy);
  const uint64_t sampled = keys.reclaimed_by(Reclaimer::Sampled);
  const uint64_t swept = keys.reclaimed_by(Reclaimer::Sweep);
  const auto [lazy_members, sampled_members, swept_members] = keys.members_reclaimed;
  info.add("expired_subkeys", lazy_members + sampled_members + swept_members);
  info.add("expired_subkeys_active", sampled_members + swept_members);
  info.add("expired_keys", lazy + sampled + swept);
  info.add("expired_keys_active", sampled + swept);
  info.add("expired_stale_perc", 100 * cycle.dead_share);
  info.add("expired_time_cap_reached_count", cycle.budget_exhausted);
  info.add("expire_cycle_cpu_milliseconds",
           floor<milliseconds>(cycle.time_spent + parts.cron.sweep_time()).count());
  info.add("expired_keys_lazy", lazy);
  info.add("expired_keys_sampled", sampled);
  info.add("expired_keys_sweep", swept);
  info.add("expire_lateness_p50_ms", keys.lateness_milliseconds.percentile(50));
  info.add("expire_lateness_p99_ms", keys.lateness_milliseconds.percentile(99));
  info.add("expire_lateness_max_ms", keys.lateness_milliseconds.max());
  const ExpiryStreamStats& streams = parts.stats.expiry_streams;
  info.add("expire_rule_renewals", parts.stats.renewals);
  info.add("expiry_stream_entries", streams.entries);
  info.add("expiry_stream_trimmed_unread", streams.trimmed_unread);
  info.add("expiry_stream_undelivered", streams.undelivered);
  info.add("expiry_stream_evicted_keys", streams.evicted_keys);
}

void write_stats(const InfoParts& parts, InfoText& info) {
  const ServerStats& stats = parts.stats;
  info.add("total_connections_received", stats.connections_received);
  info.add("total_commands_processed", stats.commands_processed);
  info.add("instantaneous_ops_per_sec", static_cast<uint64_t>(stats.command_rate.per_second()));
  info.add("total_net_input_bytes", stats.bytes_in);
  info.add("total_net_output_bytes", stats.bytes_out);
  info.add("instantaneous_input_kbps", stats.input_rate.per_second() / 1024);
  info.add("instantaneous_output_kbps", stats.output_rate.per_second() / 1024);
  info.add("rejected_connections", stats.connections_rejected);
  info.add("sync_full", stats.full_syncs);
  info.add("sync_partial_ok", stats.partial_syncs);
  info.add("sync_partial_err", stats.refused_partial_syncs);
  write_expiry_stats(parts, info);
  info.add("evicted_keys", parts.keyspace.gate().stats.evictions);
  info.add("evicted_clients", stats.clients_evicted);
  info.add("evicted_scripts", parts.scripts.usage().evicted_scripts);
  info.add("keyspace_hits", parts.keyspace.gate().stats.hits);
  info.add("keyspace_misses", parts.keyspace.gate().stats.misses);
  info.add("pubsub_channels", parts.pubsub.topic_count(Topic::Channel));
  info.add("pubsub_patterns", parts.pubsub.topic_count(Topic::Pattern));
  info.add("pubsubshard_channels", parts.pubsub.topic_count(Topic::ShardChannel));
  info.add("latest_fork_usec", parts.snapshots.last_fork_time() / std::chrono::microseconds(1));
  info.add("total_forks", parts.snapshots.fork_count());
  info.add("tracking_total_keys", parts.tracking.key_count());
  info.add("tracking_total_prefixes", parts.tracking.prefix_count());
  info.add("total_error_replies", stats.error_replies);
  info.add("total_reads_processed", stats.reads);
  info.add("total_writes_processed", stats.writes);
  info.add("client_query_buffer_limit_disconnections", stats.query_buffer_disconnections);
  info.add("client_output_buffer_limit_disconnections", stats.output_buffer_disconnections);
  const auto [logins, commands, keys, channels, certificates] = stats.access_denials;
  info.add("acl_access_denied_auth", logins);
  info.add("acl_access_denied_cmd", commands);
  info.add("acl_access_denied_key", keys);
  info.add("acl_access_denied_channel", channels);
  info.add("acl_access_denied_tls_cert", certificates);
}

void write_replication(const InfoParts& parts, InfoText& info) {
  describe_replication(parts.replication, info);
}

void write_cpu(const InfoParts& parts, InfoText& info) {
  const auto seconds = [](std::chrono::duration<double> time) {
    return fmt::format("{:.6f}", time.count());
  };
  const Host::Usage usage = parts.host.usage();
  info.add("used_cpu_sys", seconds(usage.system_time));
  info.add("used_cpu_user", seconds(usage.user_time));
}

void write_modules(const InfoParts& /*parts*/, InfoText& /*info*/) {}

void write_commandstats(const InfoParts& parts, InfoText& info) {
  for (const Command& command : parts.commands.all()) {
    const CommandStats& stats = command.stats;
    if (stats.calls == 0 && stats.rejected_calls == 0) continue;
    info.add(fmt::format("cmdstat_{}", command.name),
             fmt::format("calls={},usec={},usec_per_call={:.2f},rejected_calls={},failed_calls={}",
                         stats.calls, stats.nanoseconds / 1000,
                         MemoryReport::ratio(stats.nanoseconds, stats.calls) / 1000,
                         stats.rejected_calls, stats.failed_calls));
  }
}

void write_errorstats(const InfoParts& parts, InfoText& info) {
  for (const auto& [code, count] : parts.stats.errors_by_code) {
    info.add("errorstat_" + code, fmt::format("count={}", count));
  }
}

void write_latencystats(const InfoParts& parts, InfoText& info) {
  const Settings& settings = parts.configuration.settings();
  for (const Command& command : parts.commands.all()) {
    const Histogram& latency = command.stats.latency_nanoseconds;
    if (latency.count() == 0 || !settings.latency_tracking) continue;
    std::vector<std::string> readings;
    for (const double percent : settings.latency_tracking_info_percentiles) {
      const auto nanoseconds = static_cast<double>(latency.percentile(percent));
      readings.push_back(fmt::format("p{}={:.3f}", percent, nanoseconds / 1000));
    }
    info.add(fmt::format("latency_percentiles_usec_{}", command.name),
             fmt::to_string(fmt::join(readings, ",")));
  }
}

void write_cluster(const InfoParts& /*parts*/, InfoText& info) {
  info.add("cluster_enabled", 0);
}

void write_keyspace(const InfoParts& parts, InfoText& info) {
  for (const Database& database : parts.keyspace.databases()) {
    const Table& table = database.table();
    if (table.size() == 0) continue;
    info.add(fmt::format("db{}", database.index()),
             fmt::format("keys={},expires={},avg_ttl={},subexpiry={}", table.size(),
                         table.expires().size(), database.average_ttl().count(),
                         database.member_index().size()));
  }
}

struct Section {
  std::string_view title;
  void (*write)(const InfoParts&, InfoText&);
  bool is_default = true;

  bool is_meant_by(std::string_view word) const {
    return equals_ignoring_case(word, title) || is_keyword(word, "ALL") ||
           is_keyword(word, "EVERYTHING") || (is_default && is_keyword(word, "DEFAULT"));
  }
};

constexpr Section kSections[] = {
    {"Server", write_server},
    {"Clients", write_clients},
    {"Memory", write_memory},
    {"Persistence", write_persistence},
    {"Stats", write_stats},
    {"Replication", write_replication},
    {"CPU", write_cpu},
    {"Modules", write_modules},
    {"Commandstats", write_commandstats, false},
    {"Errorstats", write_errorstats},
    {"Latencystats", write_latencystats, false},
    {"Cluster", write_cluster},
    {"Keyspace", write_keyspace},
};

void report(const InfoParts& parts, Call& call) {
  const Arguments wanted = call.args.subspan(1);
  InfoText info;
  for (const Section& section : kSections) {
    const auto means_it = [&](std::string_view word) { return section.is_meant_by(word); };
    if (wanted.empty() ? section.is_default : std::ranges::any_of(wanted, means_it)) {
      info.begin_section(section.title);
      section.write(parts, info);
    }
  }
  call.reply.verbatim(info.text());
}

}  // namespace

void add_info_command(CommandTable& table, const InfoParts& parts) {
  // clang-format off
  table.add(Group::Server, {
    {.name = "info", .arity = -1, .flags = kAnyTime, .categories = {Category::Dangerous},
     .tips = kReportOfEachShard, .since = "1.0.0", .syntax = "[section...]",
     .summary = "Reports the server's state and counters.",
     .handler = std::bind_front(report, parts)},
  });
  // clang-format on
}

}  // namespace mayfly
