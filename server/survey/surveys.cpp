#include "server/survey/surveys.hpp"

#include "server/slice.hpp"

namespace mayfly {
namespace {

void reply_keys(ReplyWriter& reply, const SoonestKeys& search) {
  const std::vector<SoonestKeys::Found> keys = search.result();
  reply.array(keys.size());
  for (const auto& [deadline, name] : keys) {
    reply.array(2);
    reply.bulk(name);
    reply.integer(deadline.unix_milliseconds());
  }
}

}  // namespace

Surveys::Surveys(const Clock& clock, Keyspace& keyspace, Clients& clients)
    : clock_(clock), gate_(keyspace.gate()) {
  clients.on_reset([this](const Client& client) {
    std::erase_if(waiting_, [&](const Waiting& each) { return each.client == &client; });
  });
}

bool Surveys::run_slice(SoonestKeys& search) const {
  const SteadyTime until = clock_.steady() + kSlice;
  while (!search.step()) {
    if (clock_.steady() >= until) return false;
  }
  return true;
}

void Surveys::answer_or_block(Client& client, SoonestKeys search, ReplyWriter& reply,
                              bool may_block) {
  while (!run_slice(search)) {
    if (!may_block) continue;
    if (&reply != &client.reply) return;  // Nobody would see the answer.
    client.blocked = client.is_delayed = true;
    waiting_.push_back({&client, std::move(search)});
    return;
  }
  reply_keys(reply, search);
}

void Surveys::maintain() {
  if (waiting_.empty()) return;
  gate_.set_time(clock_.wall());
  auto& [client, search] = waiting_.front();
  if (!run_slice(search)) return waiting_.splice(waiting_.end(), waiting_, waiting_.begin());
  reply_keys(client->reply, search);
  client->unblock(clock_.steady());
  waiting_.pop_front();
}

std::optional<SteadyTime> Surveys::next_alarm() const {
  return waiting_.empty() ? std::nullopt : std::optional(clock_.steady());
}

}  // namespace mayfly
