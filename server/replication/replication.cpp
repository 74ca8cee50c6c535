#include "server/replication/replication.hpp"

#include <spdlog/spdlog.h>

#include "protocol/words.hpp"

namespace mayfly {

using namespace std::literals;
using Duty = ReplicaExpiry::Duty;

Replication::Replication(const Parts& parts)
    : backlog(parts.identifiers),
      replicas({parts.configuration.settings(), parts.clock, parts.keyspace, parts.effects,
                parts.clients, parts.snapshots, backlog, parts.identifiers, parts.stats,
                [this] { return prepare_stream(); }}),
      confirmations(parts.clock, parts.clients, replicas, parts.log),
      expiry(parts.configuration.settings(), parts.clock, parts.keyspace, parts.rules),
      parts_(parts) {
  if (!settings_.replicaof.empty()) start_following(false);
  update_admission();
}

bool Replication::follows(const Address& primary) const {
  return follower_ && equals_ignoring_case(settings_.replicaof[0], primary.first) &&
         settings_.replicaof[1] == std::to_string(primary.second);
}

void Replication::configure_primary(std::vector<std::string> words) {
  const Statement statement{"replicaof", std::move(words), {"REPLICAOF"}};
  parts_.configuration.load({&statement, 1});
}

// Its replicas may stay. If the new primary goes on from where this one is, so can they.
void Replication::follow(const Address& primary, bool takes_over) {
  configure_primary({primary.first, std::to_string(primary.second)});
  set_recording(false);
  if (!follower_ && parts_.effects.has_unfinished_transaction()) {
    replicas.drop_all();
    backlog.disown();
  }
  start_following(takes_over);
  release_blocked_clients();
  update_admission();
  spdlog::warn("Now a replica of {} port {}", quote(primary.first), primary.second);
}

void Replication::start_following(bool takes_over) {
  if (expiry.duty() == Duty::AsPrimary) expiry.set_duty(Duty::Following);
  parts_.limit.set_suspended(true);
  follower_ = std::make_unique<Follower>(
      PrimaryLink::Parts{settings_, parts_.clock, parts_.host, parts_.effects, parts_.pause,
                         parts_.dispatcher, parts_.snapshots, parts_.log, backlog, replicas,
                         stream_database_},
      expiry, takes_over);
}

// They wait to write, or for a write that may now be lost.
void Replication::release_blocked_clients() {
  for (auto& [id, client] : parts_.clients.all()) {
    if (confirmations.contains(client)) {
      confirmations.release(client);
    } else if (parts_.blocked.contains(client) && client.last_command->has(kWrite)) {
      parts_.blocked.release(client);
    } else {
      continue;
    }
    parts_.dispatcher.reply_error_to(
        client,
        "UNBLOCKED force unblock from blocking operation, instance state "
        "changed (master -> replica?)");
    client.close_after_reply();
  }
}

void Replication::lead() {
  configure_primary({"no", "one"});
  follower_.reset();
  replicas.drop_all();  // They learn the new identifier when they come back.
  backlog.branch(parts_.identifiers.next());
  if (!backlog.is_active() || parts_.effects.has_unfinished_transaction()) backlog.disown();
  parts_.effects.cut();
  set_recording(backlog.is_active());
  last_had_replica_ = parts_.clock.steady();
  expiry.set_duty(Duty::AsPrimary);
  parts_.limit.set_suspended(false);
  update_admission();
  spdlog::warn("Now a primary");
}

void Replication::set_recording(bool records) {
  if (std::exchange(is_recording_, records) != records)
    parts_.effects.set_consuming(*this, records);
}

rdb::Notes Replication::prepare_stream() {
  if (!follower_) {
    parts_.effects.cut();
    if (!backlog.is_active()) backlog.start(parts_.identifiers.next(), backlog.offset());
    set_recording(true);
    last_had_replica_ = parts_.clock.steady();
  }
  return {{"repl-stream-db", std::to_string(follower_ ? stream_database_ : 0)}};
}

size_t Replication::backlog_bytes() const {
  size_t bytes = backlog.memory_bytes();
  bytes -= std::min<size_t>(bytes, settings_.repl_backlog_size);
  for (const auto& [id, replica] : replicas.all())
    bytes += replica.client->reply.buffer().capacity();
  return bytes;
}

void Replication::forward(std::string_view command, Arguments rest) {
  if (!is_recording_) return;
  parts_.effects.distribute();
  forwarded_.array(1 + rest.size());
  forwarded_.bulk(command);
  for (const std::string_view word : rest) forwarded_.bulk(word);
  forwarded_.buffer().drain([&](std::string_view bytes) { backlog.append(bytes); });
}

uint64_t Replication::offset() {
  parts_.effects.distribute();
  return backlog.offset();
}

uint64_t Replication::offset_after(const Client& client) {
  if (client.written_through == 0) return 0;
  const uint64_t end = offset();
  return end - std::min(end, parts_.effects.position() - client.written_through);
}

void Replication::acknowledge() const {
  if (follower_ && follower_->link() != nullptr) follower_->link()->request_acknowledgement();
}

size_t Replication::good_replica_count() const {
  const SteadyTime now = parts_.clock.steady();
  return replicas.count_if([&](const Replica& replica) {
    return replica.is_online() &&
           (now - replica.acknowledged_at) / 1s <= settings_.min_replicas_max_lag / 1s;
  });
}

void Replication::apply_settings() {
  expiry.apply_settings();
  update_admission();
}

void Replication::update_admission() {
  const bool has_too_few = !follower_ && settings_.min_replicas_to_write > 0 &&
                           settings_.min_replicas_max_lag > 0s &&
                           std::cmp_less(good_replica_count(), settings_.min_replicas_to_write);
  Admission& admission = parts_.admission;
  admission.bar_writes(Admission::Bar::TooFewReplicas,
                       has_too_few ? "NOREPLICAS Not enough good replicas to write." : "");
  admission.bar_writes(Admission::Bar::ReadOnly,
                       follower_ && settings_.replica_read_only
                           ? "READONLY You can't write against a read only replica."
                           : "");
  admission.set_stale(follower_ && !follower_->is_up() && !settings_.replica_serve_stale_data);
}

void Replication::maintain() {
  if (follower_) {
    expiry.maintain();
    follower_->maintain();
  } else if (is_recording_) {
    maintain_stream();
  }
  const PrimaryLink* const link = follower_ ? follower_->link() : nullptr;
  parts_.pause.set_catching_up(link != nullptr && link->is_behind());
  replicas.maintain();
  confirmations.maintain();
  if (follower_ || settings_.min_replicas_to_write > 0) update_admission();
}

void Replication::maintain_stream() {
  const SteadyTime now = parts_.clock.steady();
  if (replicas.attached_count() == 0) {
    if (settings_.repl_backlog_ttl == 0s || now - last_had_replica_ < settings_.repl_backlog_ttl)
      return;
    set_recording(false);
    return backlog.disown();
  }
  last_had_replica_ = now;
  if (std::exchange(wants_acknowledgements_, false))
    forward("REPLCONF", std::array{"GETACK"sv, "*"sv});
  if (now >= next_ping_) {
    next_ping_ = now + settings_.repl_ping_replica_period;
    forward("PING", {});
  }
}

std::optional<SteadyTime> Replication::next_alarm() const {
  const PrimaryLink* const link = follower_ ? follower_->link() : nullptr;
  if (expiry.has_work() || (link != nullptr && link->has_work())) return parts_.clock.steady();
  return earlier_of(replicas.next_alarm(), confirmations.next_alarm());
}

void Replication::close_links() {
  follower_.reset();
  replicas.drop_all();
}

}  // namespace mayfly
