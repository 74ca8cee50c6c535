#include "server/clients/blocked_clients.hpp"

#include <algorithm>
#include <utility>

namespace mayfly {
namespace {

// A pool of workers acknowledges entries all the time, and that must not wake the idle ones.
bool adds_nothing(Event event) {
  constexpr Event kEvents[] = {
      kUnannounced,        "expire", "persist", "xdel", "xtrim", "xgroup-createconsumer",
      "xgroup-delconsumer"};
  return std::ranges::contains(kEvents, event);
}

}  // namespace

void BlockedClients::block(Client& client, const Wait& wait, Arguments request) {
  client.blocked = true;
  if (const auto known = waiters_.find(&client); known != waiters_.end()) {
    return set_retry(known->second, wait.retry_after);
  }
  if (waiters_.empty()) keyspace_.gate().set_listening(*this, true);

  if (!wait.request.empty()) request = wait.request;
  Waiter& waiter =
      waiters_
          .emplace(&client,
                   Waiter{client, wait.type, wait.ends_with_key, {request.begin(), request.end()}})
          .first->second;
  for (const std::string_view key : wait.keys) {
    const auto named = queues_[client.database].try_emplace(std::string(key)).first;
    Queue& queue = named->second;
    if (!queue.waiters.empty() && queue.waiters.back() == &waiter) continue;  // Named twice.
    waiter.places.emplace_back(named, queue.waiters.insert(queue.waiters.end(), &waiter));
    queue.has_had_claimant |= wait.claims;
    queue.ending_with_key += wait.ends_with_key ? 1 : 0;
  }
  if (wait.timeout) waiter.timeout = timeouts_.emplace(clock_.steady() + *wait.timeout, &client);
  set_retry(waiter, wait.retry_after);
}

void BlockedClients::set_retry(Waiter& waiter, std::optional<Duration> delay) {
  if (waiter.retry) retries_.erase(*std::exchange(waiter.retry, std::nullopt));
  if (delay) waiter.retry = retries_.emplace(clock_.steady() + *delay, &waiter.client);
}

void BlockedClients::release(Client& client) {
  const auto found = waiters_.find(&client);
  if (found == waiters_.end()) return;
  Waiter& waiter = found->second;
  set_retry(waiter, std::nullopt);
  for (const auto& [named, place] : waiter.places) {
    Queue& queue = named->second;
    queue.waiters.erase(place);
    queue.ending_with_key -= waiter.ends_with_key ? 1 : 0;
    if (queue.waiters.empty()) queues_[client.database].erase(named);
  }
  if (waiter.timeout) timeouts_.erase(*waiter.timeout);
  waiters_.erase(found);
  if (waiters_.empty()) keyspace_.gate().set_listening(*this, false);

  client.unblock(clock_.steady());
}

void BlockedClients::time_out(Client& client) {
  if (client.wants_reply()) client.reply.null_array();
  release(client);
}

// Serving one key may make others ready, as BLMOVE does.
void BlockedClients::serve_ready_keys(Retry retry) {
  while (!ready_.empty()) {
    for (const ReadyKey& key : std::exchange(ready_, {})) serve(key, retry);
  }
}

void BlockedClients::serve(const ReadyKey& key, Retry retry) {
  const auto named = queues_[key.database].find(key.name);
  if (named == queues_[key.database].end()) return;
  Queue& queue = named->second;
  queue.is_ready = false;

  // The queue goes with its last waiter, so it is not asked where it ends.
  auto next = queue.waiters.begin();
  for (size_t left = queue.waiters.size(); left > 0; --left) {
    const Waiter& waiter = **next++;
    const Key now = keyspace_.database(key.database).peek(key.name);
    if (!now && queue.ending_with_key == 0) return;
    Client& client = waiter.client;
    if (!client.is_open() || !(waiter.ends_with_key || (now && now.type() == waiter.type)))
      continue;

    client.blocked = false;
    retry(client, std::vector<std::string_view>(std::from_range, waiter.request));
    if (!client.blocked) release(client);
  }
}

std::optional<SteadyTime> BlockedClients::next_timeout() const {
  std::optional<SteadyTime> next;
  for (const Timeouts* times : {&timeouts_, &retries_}) {
    if (!times->empty()) next = earlier_of(next, times->begin()->first);
  }
  return next;
}

void BlockedClients::enforce_timeouts() {
  const SteadyTime now = clock_.steady();
  while (!retries_.empty() && retries_.begin()->first <= now) {
    Waiter& waiter = waiters_.at(retries_.begin()->second);
    set_retry(waiter, std::nullopt);
    mark_ready(waiter.client.database, *waiter.places.front().first);
  }
  while (!timeouts_.empty() && timeouts_.begin()->first <= now)
    time_out(*timeouts_.begin()->second);
}

size_t BlockedClients::key_count() const {
  size_t count = 0;
  for (const Queues& queues : queues_) count += queues.size();
  return count;
}

void BlockedClients::on_change(size_t database, std::string_view key, Event event) {
  const auto named = queues_[database].find(key);
  if (named == queues_[database].end()) return;
  if (named->second.has_had_claimant || !adds_nothing(event)) mark_ready(database, *named);
}

void BlockedClients::on_expiry(size_t database, std::string_view key) {
  on_change(database, key, "expired");
}

void BlockedClients::on_replacement(size_t database) {
  for (auto& named : queues_[database]) mark_ready(database, named);
}

void BlockedClients::mark_ready(size_t database, Queues::value_type& queue) {
  if (!std::exchange(queue.second.is_ready, true)) ready_.push_back({database, queue.first});
}

}  // namespace mayfly
