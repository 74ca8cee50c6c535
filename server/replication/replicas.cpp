#include "server/replication/replicas.hpp"

#include <spdlog/spdlog.h>

#include "server/disk.hpp"

namespace mayfly {
namespace {

using namespace std::chrono_literals;
using enum Replica::State;

// More than a connection writes in one call, so that it then waits for room and brings on a turn.
constexpr size_t kWindowBytes = size_t{3} << 20;

bool has_room(const Replica& replica) {
  return replica.client->reply.buffer().size() < kWindowBytes;
}

void send(const Replica& replica, std::string_view bytes) {
  replica.client->reply.buffer().append(bytes);
  replica.client->wake();
}

// Of "ip:port" or "[ip]:port".
std::string host_of(std::string_view address) {
  address = address.substr(0, address.rfind(':'));
  return std::string(address.starts_with('[') ? address.substr(1, address.size() - 2) : address);
}

}  // namespace

Replicas::Replicas(Parts parts) : parts_(std::move(parts)) {
  parts_.clients.on_reset([this](Client& client) {
    if (replicas_.erase(client.id) == 0 || client.role != Client::Role::Replica) return;
    spdlog::info("Replica {} has gone", client.peer.address);
    client.role = Client::Role::Normal;
    review_foreign_replicas();
  });
}

Replica& Replicas::of(Client& client) {
  auto found = replicas_.find(client.id);
  if (found == replicas_.end()) {
    found = replicas_.emplace(client.id, Replica{&client, host_of(client.peer.address)}).first;
  }
  return found->second;
}

size_t Replicas::count_if(FunctionRef<bool(const Replica&)> condition) const {
  return std::ranges::count_if(replicas_, [&](const auto& entry) {
    return entry.second.client->is_open() && condition(entry.second);
  });
}

template <class Visit>
void Replicas::for_each_in(Replica::State state, Visit visit) {
  for (auto& [id, replica] : replicas_) {
    if (replica.state == state && replica.client->is_open()) visit(replica);
  }
}

// A replica that is turned down asks again every second, so the last answer is tried first.
std::optional<std::string> Replicas::key_beyond_redis() {
  if (parts_.keyspace.arena().set_deadlines_given == 0) return std::nullopt;
  if (const auto& last = last_key_beyond_redis_;
      last && parts_.keyspace.database(last->first).is_set_with_deadlines(last->second)) {
    return last->second;
  }
  for (Database& database : parts_.keyspace.databases()) {
    auto name = database.member_index().find_if(
        [&](std::string_view each) { return database.is_set_with_deadlines(each); });
    if (!name) continue;
    last_key_beyond_redis_.emplace(database.index(), *name);
    return name;
  }
  return std::nullopt;
}

// Clients cannot give members deadlines while one is attached, but this server's own primary can.
void Replicas::review_foreign_replicas() {
  const uint64_t given = parts_.keyspace.arena().set_deadlines_given;
  const bool has_new_deadlines = std::exchange(set_deadlines_seen_, given) != given;
  for (auto& [id, replica] : replicas_) {
    if (!has_new_deadlines || !replica.is_foreign() || !replica.client->is_open()) continue;
    spdlog::error("Dropping replica {}: it is not Mayfly, and members of a set now have deadlines",
                  replica.client->peer.address);
    replica.client->close();
  }
  parts_.effects.has_foreign_reader = count_if(std::mem_fn(&Replica::is_foreign)) > 0;
}

// Its replies would be taken for part of the stream.
void Replicas::start_over(Replica& replica) {
  review_foreign_replicas();
  replica.client->role = Client::Role::Replica;
  replica.client->replies = Client::Replies::Off;
  replica.client->reply.buffer().set_limit(SIZE_MAX);
  replica.state = AwaitingSnapshot;
  parts_.effects.has_foreign_reader |= replica.is_foreign();
}

void Replicas::resume(Replica& replica, uint64_t offset) {
  start_over(replica);
  replica.state = Online;
  replica.sent = offset;
  replica.acknowledged_at = parts_.clock.steady();
  ++parts_.stats.partial_syncs;
  spdlog::info("Replica {} goes on from offset {}", replica.client->peer.address, offset);
}

void Replicas::acknowledge(Replica& replica, uint64_t offset, std::optional<uint64_t> logged) {
  replica.has_loaded = replica.state >= ReceivingSnapshot;
  if (replica.state == Loading) replica.state = Online;
  replica.acknowledged = std::max(replica.acknowledged, offset);
  replica.logged = std::max(replica.logged, logged);
  replica.acknowledged_at = parts_.clock.steady();
}

void Replicas::drop_all() {
  for (auto& [id, replica] : replicas_) {
    if (replica.is_attached()) replica.client->close();
  }
  child_ = {};
}

void Replicas::maintain() {
  if (child_.job) relay_snapshot();
  if (replicas_.empty()) return;
  review_foreign_replicas();
  if (!parts_.snapshots.has_child()) begin_snapshot();

  const SteadyTime now = parts_.clock.steady();
  if (now >= next_keep_alive_) {
    next_keep_alive_ = now + 1s;
    for_each_in(AwaitingSnapshot, [](const Replica& replica) { send(replica, "\n"); });
  }
  for (auto& [id, replica] : replicas_) {
    if (replica.state > AwaitingSnapshot && replica.client->is_open()) inspect(replica, now);
  }
}

// While it loads, a replica sends only empty lines.
void Replicas::inspect(Replica& replica, SteadyTime now) {
  Client& client = *replica.client;
  const bool should_acknowledge = replica.is_online() && replica.acknowledges;
  const SteadyTime heard_at = should_acknowledge ? replica.acknowledged_at : client.active_at;
  const bool is_awaited = should_acknowledge || replica.state == Loading || !has_room(replica);
  if (is_awaited && now - heard_at > parts_.settings.repl_timeout) {
    spdlog::warn("Dropping replica {}: it has been silent for repl-timeout", client.peer.address);
    client.close();
  } else if (replica.wants_stream) {
    parts_.clients.enforce_replica_limits(client, parts_.backlog.offset() - replica.sent, now);
  }
}

void Replicas::begin_snapshot() {
  std::optional<Replica::Wishes> wishes;
  for_each_in(AwaitingSnapshot,
              [&](const Replica& replica) { wishes = wishes.value_or(replica.wishes); });
  if (!wishes) return;

  rdb::WriteOptions options = parts_.snapshots.options(parts_.prepare_stream());
  options.has_keys = wishes->keys;
  options.compresses &= wishes->end_mark;  // LZF need not give the same bytes twice.
  for_each_in(AwaitingSnapshot, [&](Replica& replica) {
    if (replica.wishes != *wishes) return;
    replica.state = ReceivingSnapshot;
    replica.sent = parts_.backlog.offset();
    if (replica.acknowledges) {
      send(replica, fmt::format("+FULLRESYNC {} {}\r\n", parts_.backlog.id(), replica.sent));
    }
    ++parts_.stats.full_syncs;
    spdlog::info("Sending a snapshot to replica {}", replica.client->peer.address);
  });
  const std::string mark = wishes->end_mark ? parts_.identifiers.next() : "";
  child_ = parts_.snapshots.start_streaming_child(
      [&](const auto& write) { write_snapshot(options, mark, write); });
}

// Without a mark, it takes a first pass to learn the length.
void Replicas::write_snapshot(const rdb::WriteOptions& options, const std::string& mark,
                              const std::function<void(std::string_view)>& write) const {
  uint64_t size = 0;
  const auto count = [&](std::string_view bytes) { size += bytes.size(); };
  if (mark.empty()) rdb::write_snapshot(parts_.keyspace, options, count);
  write(mark.empty() ? fmt::format("${}\r\n", size) : fmt::format("$EOF:{}\r\n", mark));
  rdb::write_snapshot(parts_.keyspace, options, write);
  write(mark);
}

void Replicas::relay_snapshot() {
  size_t receivers = 0;
  bool all_have_room = true;
  for_each_in(ReceivingSnapshot, [&](const Replica& replica) {
    ++receivers;
    all_have_room &= has_room(replica);
  });
  if (receivers == 0) {
    child_ = {};
  } else if (child_.output && !child_.output->end()) {
    const std::string_view bytes = all_have_room ? child_.output->receive() : "";
    if (!bytes.empty())
      for_each_in(ReceivingSnapshot, [&](const Replica& replica) { send(replica, bytes); });
  } else if (child_.job->is_done()) {
    end_snapshot();
  }
}

void Replicas::end_snapshot() {
  try {
    std::exchange(child_, {}).job->finish();
  } catch (const DiskError& error) {
    spdlog::error("The snapshot for replicas has failed: {}", error.what());
    return for_each_in(ReceivingSnapshot, [](const Replica& replica) { replica.client->close(); });
  }
  for_each_in(ReceivingSnapshot, [&](Replica& replica) {
    replica.state = replica.wishes.end_mark && !replica.has_loaded ? Loading : Online;
    replica.acknowledged_at = parts_.clock.steady();
    if (!replica.wants_stream) replica.client->close_after_reply();
  });
}

void Replicas::feed() {
  Backlog& backlog = parts_.backlog;
  if (!backlog.is_active()) return;
  if (parts_.effects.has_foreign_reader) review_foreign_replicas();
  uint64_t needed =
      backlog.offset() - std::min<uint64_t>(backlog.offset(), parts_.settings.repl_backlog_size);
  for (auto& [id, replica] : replicas_) {
    if (replica.state <= AwaitingSnapshot || !replica.wants_stream || !replica.client->is_open())
      continue;
    while (replica.is_online() && replica.sent < backlog.offset() && has_room(replica)) {
      const std::string_view bytes = backlog.read(replica.sent);
      send(replica, bytes);
      replica.sent += bytes.size();
    }
    needed = std::min(needed, replica.sent);
  }
  backlog.trim(needed);
}

std::optional<SteadyTime> Replicas::next_alarm() const {
  return child_.job ? std::optional(parts_.clock.steady() + 2ms) : std::nullopt;
}

}  // namespace mayfly
