#include "server/replication/confirmations.hpp"

namespace mayfly {

Confirmations::Confirmations(const Clock& clock, Clients& clients, const Replicas& replicas,
                             AppendLog& log)
    : clock_(clock), replicas_(replicas), log_(log) {
  clients.on_reset([this](const Client& client) {
    std::erase_if(waiting_, [&](const Request& each) { return each.client == &client; });
  });
}

bool Confirmations::answer(const Request& request, ReplyWriter& reply, bool is_final) const {
  const bool asks_of_logs = request.needs_own_log.has_value();
  const auto count = static_cast<int64_t>(replicas_.count_if([&](const Replica& replica) {
    return replica.is_online() &&
           (asks_of_logs ? replica.logged : replica.acknowledged) >= request.offset;
  }));
  const bool is_logged = log_.has_synced(request.client->written_through);
  if (!is_logged && request.needs_own_log == true) {
    log_.hurry();
    if (!is_final) return false;
  }
  if (count < request.replicas && !is_final) return false;

  if (request.client->replies != Client::Replies::On) return true;
  if (asks_of_logs) {
    reply.array(2);
    reply.integer(int{is_logged});
  }
  reply.integer(count);
  return true;
}

bool Confirmations::answer_or_block(const Request& request, ReplyWriter& reply, bool may_block) {
  if (answer(request, reply, !may_block)) return true;
  request.client->blocked = true;
  waiting_.push_back(request);
  return false;
}

std::vector<Client*> Confirmations::abandon_all() {
  std::vector<Client*> clients;
  for (const Request& request : std::exchange(waiting_, {})) {
    clients.emplace_back(request.client)->blocked = false;
  }
  return clients;
}

void Confirmations::maintain() {
  if (waiting_.empty()) return;
  const SteadyTime now = clock_.steady();
  std::erase_if(waiting_, [&](const Request& request) {
    Client& client = *request.client;
    if (!answer(request, client.reply, request.deadline && now >= *request.deadline)) return false;
    client.blocked = false;
    client.active_at = now;
    client.wake();
    return true;
  });
}

// A log is synced after this has had its turn, so a client that waits for one needs another.
std::optional<SteadyTime> Confirmations::next_alarm() const {
  std::optional<SteadyTime> next;
  for (const Request& request : waiting_) {
    next = earlier_of(next, request.deadline);
    if (request.needs_own_log == true)
      next = earlier_of(next, clock_.steady() + std::chrono::milliseconds(1));
  }
  return next;
}

}  // namespace mayfly
