#include "server/pubsub/pubsub.hpp"

#include "protocol/glob.hpp"

namespace mayfly {
namespace {

// A long message is copied once, however many subscribers have yet to read it.
class MessageBody {
 public:
  explicit MessageBody(std::string_view bytes) : bytes_(bytes) {}

  void write_to(ReplyWriter& writer) {
    if (bytes_.size() < ReplyWriter::kMinSharedBytes) return writer.bulk(bytes_);
    if (!copy_) copy_ = std::make_shared<const std::string>(bytes_);
    writer.shared_bulk({copy_, copy_->data()}, copy_->size());
  }

 private:
  std::string_view bytes_;
  std::shared_ptr<const std::string> copy_;
};

}  // namespace

PubSub::PubSub(const Arena& arena, Clients& clients)
    : clients_(clients), audiences_{Audiences(arena), Audiences(arena), Audiences(arena)} {
  clients.on_reset([this](Client& client) {
    for (const Topic topic : {Topic::Channel, Topic::Pattern, Topic::ShardChannel}) {
      for (const std::string& name : subscriptions_of(client, topic))
        unsubscribe(client, topic, name);
    }
  });
}

void PubSub::subscribe(Client& client, Topic topic, std::string_view name) {
  const auto kind = static_cast<size_t>(topic);
  auto& audience = audiences_[kind].entry(name);
  if (!seats_[&client][kind].emplace(&audience, audience.second.size()).second) return;
  audience.second.push_back(&client);
  ++client.subscriptions[kind];
}

// The last of the audience takes the seat.
void PubSub::unsubscribe(Client& client, Topic topic, std::string_view name) {
  const auto kind = static_cast<size_t>(topic);
  const auto audience = audiences_[kind].find(name);
  if (client.subscriptions[kind] == 0 || audience == audiences_[kind].end()) return;
  const auto seat = seats_[&client][kind].extract(&*audience);
  if (seat.empty()) return;

  std::vector<Client*>& members = audience->second;
  if (members.back() != &client) seats_[members.back()][kind][&*audience] = seat.mapped();
  members[seat.mapped()] = members.back();
  members.pop_back();
  if (members.empty()) audiences_[kind].erase(audience);
  --client.subscriptions[kind];
  if (!client.is_subscribed()) seats_.erase(&client);
}

std::vector<std::string> PubSub::subscriptions_of(const Client& client, Topic topic) const {
  std::vector<std::string> names;
  if (!client.is_subscribed()) return names;
  for (const auto& [audience, seat] : seats_.at(&client)[static_cast<size_t>(topic)]) {
    names.push_back(audience->first);
  }
  return names;
}

size_t PubSub::publish(Topic topic, std::string_view channel, std::string_view message) {
  MessageBody body(message);
  size_t receivers = 0;
  const auto send = [&](const std::vector<Client*>& audience, auto... heading) {
    for (Client* client : audience) {
      clients_.push(*client, [&](ReplyWriter& writer) {
        writer.push(sizeof...(heading) + 2);
        writer.bulks(heading..., channel);
        body.write_to(writer);
      });
    }
    receivers += audience.size();
  };
  using namespace std::string_view_literals;
  if (const auto found = audiences(topic).find(channel); found != audiences(topic).end()) {
    send(found->second, topic == Topic::Channel ? "message"sv : "smessage"sv);
  }
  if (topic != Topic::Channel) return receivers;
  for (const auto& [pattern, audience] : audiences(Topic::Pattern)) {
    if (glob_matches(pattern, channel)) send(audience, "pmessage"sv, std::string_view(pattern));
  }
  return receivers;
}

}  // namespace mayfly
