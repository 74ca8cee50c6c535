// Sentinel steers by these fields.
#include "server/replication/failover.hpp"
#include "server/replication/replication_commands.hpp"

namespace mayfly {
namespace {

using namespace std::chrono_literals;

void describe_link(const ReplicationParts& parts, const Follower& follower, InfoText& info) {
  const Settings& settings = parts.settings;
  const SteadyTime now = parts.clock.steady();
  const PrimaryLink* const link = follower.link();
  const uint64_t offset = parts.replication.offset();
  info.add("master_host", settings.replicaof[0]);
  info.add("master_port", settings.replicaof[1]);
  info.add("master_link_status", follower.is_up() ? "up" : "down");
  info.add("master_last_io_seconds_ago", follower.is_up() ? (now - link->heard_at()) / 1s : -1);
  info.add("master_sync_in_progress", int{follower.is_syncing()});
  info.add("slave_read_repl_offset", offset + (follower.is_up() ? link->unapplied_bytes() : 0));
  info.add("slave_repl_offset", offset);
  if (follower.is_syncing() && link->snapshot()) {
    info.add("master_sync_total_bytes", link->snapshot()->declared_size().value_or(0));
    info.add("master_sync_read_bytes", link->snapshot()->size());
  }
  if (!follower.is_up()) {
    const auto since = follower.down_since();
    info.add("master_link_down_since_seconds", since ? (now - *since) / 1s : -1);
    info.add("master_link_error", follower.last_error());
  }
  info.add("slave_priority", settings.replica_priority);
  info.add("slave_read_only", int{settings.replica_read_only});
  info.add("replica_announced", int{settings.replica_announced});
}

void describe_expiry(const ReplicaExpiry& expiry, const Clock& clock, InfoText& info) {
  const Deadline oldest = expiry.oldest_dead();
  info.add("replica_expires_alone", int{expiry.duty() == ReplicaExpiry::Duty::OnItsOwn});
  info.add("replica_expired_keys", expiry.reclaimed());
  info.add("replica_oldest_dead_key_age_ms",
           oldest.is_set() ? std::max(clock.wall() - oldest.time(), 0ms).count() : 0);
}

std::string_view name_of(Replica::State state) {
  if (state == Replica::State::Online) return "online";
  return state == Replica::State::AwaitingSnapshot ? "wait_bgsave" : "send_bulk";
}

void describe_replicas(const ReplicationParts& parts, InfoText& info) {
  const Replicas& replicas = parts.replication.replicas;
  info.add("connected_slaves", replicas.attached_count());
  if (parts.settings.min_replicas_to_write > 0 && parts.settings.min_replicas_max_lag > 0s) {
    info.add("min_slaves_good_slaves", parts.replication.good_replica_count());
  }
  size_t number = 0;
  for (const auto& [id, replica] : replicas.all()) {
    if (!replica.is_attached() || !replica.client->is_open()) continue;
    const int64_t lag =
        replica.is_online() ? (parts.clock.steady() - replica.acknowledged_at) / 1s : 0;
    info.add(fmt::format("slave{}", number++),
             fmt::format("ip={},port={},state={},offset={},lag={}", replica.host, replica.port,
                         name_of(replica.state), replica.acknowledged, lag));
  }
}

// Here bytes are counted from 1.
void describe_backlog(const ReplicationParts& parts, InfoText& info) {
  const uint64_t offset = parts.replication.offset();
  const Backlog& backlog = parts.replication.backlog;
  const bool has_former = !backlog.former_id().empty();
  info.add("master_replid", backlog.id());
  info.add("master_replid2",
           has_former ? backlog.former_id() : std::string(backlog.id().size(), '0'));
  info.add("master_repl_offset", offset);
  info.add("second_repl_offset", has_former ? static_cast<int64_t>(backlog.former_end() + 1) : -1);
  info.add("repl_backlog_active", int{backlog.is_active()});
  info.add("repl_backlog_size", parts.settings.repl_backlog_size);
  info.add("repl_backlog_first_byte_offset", backlog.is_active() ? backlog.first_held() + 1 : 0);
  info.add("repl_backlog_histlen", offset - backlog.first_held());
}

}  // namespace

void describe_replication(const ReplicationParts& parts, InfoText& info) {
  const Follower* const follower = parts.replication.follower();
  info.add("role", follower != nullptr ? "slave" : "master");
  if (follower != nullptr) {
    describe_link(parts, *follower, info);
    describe_expiry(parts.replication.expiry, parts.clock, info);
  }
  describe_replicas(parts, info);
  info.add("master_failover_state", parts.failover.name_of_state());
  describe_backlog(parts, info);
}

}  // namespace mayfly
