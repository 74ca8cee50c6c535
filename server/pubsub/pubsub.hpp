#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "server/clients/clients.hpp"
#include "server/name_map.hpp"

namespace mayfly {

// What can be subscribed to, in the order of Client::subscriptions.
enum class Topic { Channel, Pattern, ShardChannel };

// Who is subscribed to what. Subscribing and leaving take constant time.
class PubSub {
 public:
  using Audiences = NameMap<std::vector<Client*>>;

  PubSub(const Arena& arena, Clients& clients);

  // Neither minds being repeated.
  void subscribe(Client& client, Topic topic, std::string_view name);
  void unsubscribe(Client& client, Topic topic, std::string_view name);

  std::vector<std::string> subscriptions_of(const Client& client, Topic topic) const;

  // To a channel and the patterns that match it, or to a shard channel. Returns how many got it.
  size_t publish(Topic topic, std::string_view channel, std::string_view message);

  const Audiences& audiences(Topic topic) const { return audiences_[static_cast<size_t>(topic)]; }
  size_t topic_count(Topic topic) const { return audiences(topic).size(); }
  size_t client_count() const { return seats_.size(); }

 private:
  // For each topic, a client's place in each audience that it is in.
  using Seats = std::array<std::unordered_map<Audiences::value_type*, size_t>, 3>;

  Clients& clients_;
  std::array<Audiences, 3> audiences_;
  std::unordered_map<const Client*, Seats> seats_;
};

}  // namespace mayfly
