#include "server/clients/clients.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

namespace mayfly {
namespace {

using namespace std::chrono_literals;

// Until it has authenticated, a client can make the server hold very little.
constexpr size_t kQueryBytesBeforeAuth = 1024 * 1024;
constexpr size_t kReplyBytesBeforeAuth = 16 * 1024;

// These stand in when `client-output-buffer-limit` sets no limit.
constexpr size_t kReadBacklogBytes = 1024 * 1024;
constexpr size_t kReplyBacklogBytes = size_t{64} * 1024 * 1024;
constexpr size_t kReplyCeilingBytes = size_t{2} * 1024 * 1024 * 1024;

// A client that has been quiet for this long gives back its buffers.
constexpr Duration kIdleAfter = 1s;

constexpr std::string_view kProtectedModeRefusal =
    "DENIED Mayfly is in protected mode: it has no password, so it serves only clients on its own "
    "loopback interface. Set a password with 'requirepass' in the config file, with --requirepass, "
    "or with MAYFLY_PASSWORD or MAYFLY_PASSWORD_FILE in the environment (in Docker: -e "
    "MAYFLY_PASSWORD=...). If everyone who can reach this port is trusted, you may start it with "
    "--protected-mode no instead.";

}  // namespace

Client& Clients::emplace(const Peer& peer, Transport& transport) {
  const uint64_t id = next_id_++;
  return clients_.try_emplace(id, id, peer, transport, clock_.steady()).first->second;
}

Client& Clients::add_primary(const Peer& peer, Transport& transport) {
  Client& client = emplace(peer, transport);
  client.role = Client::Role::Primary;
  client.user = users_.make_superuser();
  client.authenticated = true;
  client.replies = Client::Replies::Off;
  return client;
}

Client& Clients::add(const Peer& peer, Transport& transport) {
  Client& client = emplace(peer, transport);
  client.user = users_.default_user();
  client.authenticated = !users_.requires_authentication();

  const bool is_full = clients_.size() > static_cast<size_t>(settings_.maxclients);
  if (is_full || (settings_.protected_mode && client.authenticated && !client.peer.is_local)) {
    client.reply.error(is_full ? "ERR max number of clients reached" : kProtectedModeRefusal);
    // Over TLS the reason would have to wait for a handshake, which the peer can put off for ever.
    peer.is_tls ? client.close() : client.close_after_reply();
    ++stats_.connections_rejected;
  } else {
    ++stats_.connections_received;
    spdlog::debug("Accepted {}", client.peer.address);
  }
  return client;
}

void Clients::remove(Client& client) {
  for (const auto& forget : forgetters_) forget(client);
  spdlog::debug("Closed {}", client.peer.address);
  clients_.erase(uint64_t{client.id});
}

void Clients::reset(Client& client) {
  for (const auto& forget : forgetters_) forget(client);
  client.user = users_.default_user();
  client.authenticated = !users_.requires_authentication();
  client.database = 0;
  client.no_touch = client.no_evict = false;
  client.replies = Client::Replies::On;
  client.name.clear();
  client.transaction.end();
  client.reply.set_protocol(Protocol::Resp2);
}

ReplyWriter& Clients::deferring_writer(Client& client) {
  if (!client.deferred_pushes) client.deferred_pushes = std::make_unique<ReplyWriter>();
  client.deferred_pushes->set_protocol(client.reply.protocol());
  return *client.deferred_pushes;
}

const OutputBufferLimit& Clients::output_limit_of(const Client& client) const {
  static constexpr OutputBufferLimit kNone;
  if (client.role != Client::Role::Normal) return kNone;
  const OutputBufferLimits& limits = settings_.client_output_buffer_limit;
  return client.is_subscribed() ? limits.pubsub : limits.normal;
}

void Clients::drop_for_output(Client& client) {
  spdlog::warn("Closing client {}: its unread replies passed the output buffer limit",
               client.peer.address);
  ++stats_.output_buffer_disconnections;
  client.close();
}

Client* Clients::find(uint64_t id) {
  const auto found = clients_.find(id);
  const bool is_gone = found == clients_.end() || found->second.state() == Client::State::Closed;
  return is_gone ? nullptr : &found->second;
}

size_t Clients::memory_bytes() const {
  size_t total = 0;
  for (const auto& [id, client] : clients_) {
    total += client.memory_bytes() - client.reply.buffer().shared_bytes();
  }
  return total;
}

Clients::BacklogLimits Clients::reply_backlog_limits(const Client& client) const {
  if (needs_authentication(client)) return {kReplyBytesBeforeAuth, kReplyBytesBeforeAuth};
  const OutputBufferLimit& limit = output_limit_of(client);
  if (limit.hard_bytes == 0 && limit.soft_bytes == 0)
    return {kReadBacklogBytes, kReplyBacklogBytes};
  const size_t bytes = limit.hard_bytes > 0
                           ? static_cast<size_t>(limit.hard_bytes)
                           : std::max<size_t>(kReplyBacklogBytes, limit.soft_bytes);
  return {bytes, bytes};
}

size_t Clients::reply_hard_limit(const Client& client) const {
  const int64_t configured = output_limit_of(client).hard_bytes;
  if (configured > 0 && !needs_authentication(client)) return configured;
  return std::max<size_t>(kReplyCeilingBytes, 2 * settings_.proto_max_bulk_len);
}

void Clients::enforce_limits(Client& client, SteadyTime now) {
  if (client.state() == Client::State::Closed || client.role == Client::Role::Primary) return;
  const size_t query_limit = needs_authentication(client)
                                 ? kQueryBytesBeforeAuth
                                 : static_cast<size_t>(settings_.client_query_buffer_limit);
  const OutputBuffer& output = client.reply.buffer();
  if (client.input.unread().size() + client.transaction.memory_bytes() > query_limit) {
    spdlog::warn("Closing client {}: its requests passed the query buffer limit of {} bytes",
                 client.peer.address, query_limit);
    ++stats_.query_buffer_disconnections;
    client.close();
  } else if (output.overflowed() || output.size() >= reply_hard_limit(client) ||
             (client.role == Client::Role::Normal &&
              is_over_soft_limit(client, output_limit_of(client), output.size(), now))) {
    drop_for_output(client);
  }
}

// What the backlog holds anyway costs nothing more.
void Clients::enforce_replica_limits(Client& client, size_t lag_bytes, SteadyTime now) {
  const OutputBufferLimit& limit = settings_.client_output_buffer_limit.replica;
  const auto hard_bytes =
      static_cast<size_t>(std::max(limit.hard_bytes, settings_.repl_backlog_size));
  if ((limit.hard_bytes > 0 && lag_bytes > hard_bytes) ||
      is_over_soft_limit(client, limit, lag_bytes, now)) {
    drop_for_output(client);
  }
}

void Clients::enforce_total_limit() {
  const std::string& text = settings_.maxmemory_clients;
  size_t limit = std::stoull(text);
  if (text.ends_with('%')) limit *= settings_.maxmemory / 100;
  if (limit == 0) return;

  std::vector<Client*> evictable;
  size_t total = 0;
  for (auto& [id, client] : clients_) {
    if (client.role != Client::Role::Normal || client.state() == Client::State::Closed) continue;
    total += client.memory_bytes();
    if (!client.no_evict) evictable.push_back(&client);
  }
  if (total <= limit) return;
  std::ranges::sort(evictable, {}, &Client::memory_bytes);
  for (; total > limit && !evictable.empty(); evictable.pop_back()) {
    Client& largest = *evictable.back();
    spdlog::warn("Closing client {}: clients are over maxmemory-clients", largest.peer.address);
    total -= largest.memory_bytes();
    ++stats_.clients_evicted;
    largest.close();
  }
}

void Clients::hold_replies_past(uint64_t position) {
  const uint64_t before = std::exchange(held_past_, position);
  if (position <= before) return;
  for (auto& [id, client] : clients_) {
    if (client.written_through > before) client.wake();
  }
}

bool Clients::is_over_soft_limit(Client& client, const OutputBufferLimit& limit, size_t bytes,
                                 SteadyTime now) {
  if (limit.soft_bytes == 0 || bytes < static_cast<size_t>(limit.soft_bytes)) {
    client.over_soft_limit_since.reset();
    return false;
  }
  if (!client.over_soft_limit_since) client.over_soft_limit_since = now;
  return std::chrono::floor<std::chrono::seconds>(now - *client.over_soft_limit_since) >
         limit.soft_duration;
}

void Clients::inspect_some(size_t rounds) {
  constexpr size_t kAtLeast = 16;
  const SteadyTime now = clock_.steady();
  auto next = clients_.lower_bound(next_inspected_);
  for (size_t left = std::min(size(), kAtLeast + size() / rounds); left > 0; --left, ++next) {
    if (next == clients_.end()) next = clients_.begin();
    inspect(next->second, now);
    next_inspected_ = next->first + 1;
  }
}

void Clients::inspect(Client& client, SteadyTime now) {
  const Duration quiet = now - client.active_at;
  const bool may_idle = client.blocked || client.is_subscribed() || client.is_monitor ||
                        is_held(client) || client.role != Client::Role::Normal;
  if (settings_.timeout > 0s && quiet > settings_.timeout && !may_idle) {
    spdlog::debug("Closing client {}: idle for too long", client.peer.address);
    return client.close();
  }
  enforce_limits(client, now);
  if (quiet < kIdleAfter) return;
  if (client.reply.buffer().empty()) client.reply.buffer().release();
  if (client.input.is_oversized()) {
    client.should_shrink_input = true;
    client.wake();
  }
}

}  // namespace mayfly
