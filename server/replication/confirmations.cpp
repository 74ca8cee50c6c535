#include "server/replication/confirmations.hpp"

namespace mayfly {

Confirmations::Confirmations(const Clock& clock, Clients& clients, const Replicas& replicas,
                             AppendLog& log)
    : clock_(clock), replicas_(replicas), log_(log) {
  clients.on_reset([this](const Client& client) { waiting_.erase(client.id); });
}

int64_t Confirmations::confirming_replicas(const Request& request) const {
  const bool asks_of_logs = request.needs_own_log.has_value();
  return static_cast<int64_t>(replicas_.count_if([&](const Replica& replica) {
    return replica.is_online() &&
           (asks_of_logs ? replica.logged : replica.acknowledged) >= request.offset;
  }));
}

bool Confirmations::is_logged(const Request& request) const {
  return log_.has_synced(request.client->written_through);
}

// Hurries the log along, if the request waits for that.
bool Confirmations::is_met(const Request& request) {
  if (request.needs_own_log == true && !is_logged(request)) {
    log_.hurry();
    return false;
  }
  return confirming_replicas(request) >= request.replicas;
}

void Confirmations::answer(const Request& request, ReplyWriter& reply) const {
  if (request.needs_own_log.has_value()) {
    reply.array(2);
    reply.integer(int{is_logged(request)});
  }
  reply.integer(confirming_replicas(request));
}

bool Confirmations::answer_or_block(const Request& request, ReplyWriter& reply, bool may_block) {
  if (is_met(request) || !may_block) {
    answer(request, reply);
    return true;
  }
  request.client->blocked = true;
  waiting_.emplace(request.client->id, request);
  return false;
}

void Confirmations::release(Client& client) {
  waiting_.erase(client.id);
  client.unblock(clock_.steady());
}

void Confirmations::time_out(Client& client) {
  if (client.wants_reply()) answer(waiting_.at(client.id), client.reply);
  release(client);
}

// The reply says how far the writes have got, so it is the same whichever way a wait ends.
void Confirmations::maintain() {
  if (waiting_.empty()) return;
  const SteadyTime now = clock_.steady();
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    const Request& request = (next++)->second;
    if (is_met(request) || (request.deadline && now >= *request.deadline))
      time_out(*request.client);
  }
}

// A log is synced after this has had its turn, so a client that waits for one needs another.
std::optional<SteadyTime> Confirmations::next_alarm() const {
  std::optional<SteadyTime> next;
  for (const auto& [id, request] : waiting_) {
    next = earlier_of(next, request.deadline);
    if (request.needs_own_log == true)
      next = earlier_of(next, clock_.steady() + std::chrono::milliseconds(1));
  }
  return next;
}

}  // namespace mayfly
