#pragma once

#include <cstdint>
#include <map>

#include "conf/settings.hpp"
#include "server/client.hpp"
#include "server/stats.hpp"

namespace mayfly {

class BlockedClients;

// The connected clients, and the limits that they are held to.
class Clients {
 public:
  Clients(const Settings& settings, const Clock& clock, ServerStats& stats, BlockedClients& blocked)
      : settings_(settings), clock_(clock), stats_(stats), blocked_(blocked) {}

  // A client that may not connect is given the reason and starts out draining. The transport calls
  // remove() when it is done with the client.
  Client& add(Peer peer, Transport& transport);
  void remove(Client& client);

  // By id, which is the order of arrival.
  std::map<uint64_t, Client>& all() { return clients_; }
  size_t size() const { return clients_.size(); }

  // Null if it has gone.
  Client* find(uint64_t id);

  size_t memory_bytes() const;

  bool needs_authentication(const Client& client) const {
    return !client.authenticated && !settings_.requirepass.empty();
  }

  // Past this many unsent bytes, a client's requests wait until it has read some replies.
  size_t reply_backlog_limit(const Client& client) const;

  // Past this many, it is closed.
  size_t reply_hard_limit(const Client& client) const;

  // Closes a client whose buffers have outgrown their limits.
  void enforce_limits(Client& client, SteadyTime now);

  // Gives about one in `rounds` of the clients their periodic check: for timeouts, limits, and
  // buffers that they no longer need.
  void inspect_some(size_t rounds);

 private:
  void inspect(Client& client, SteadyTime now);
  bool is_over_soft_limit(Client& client, SteadyTime now) const;

  const Settings& settings_;
  const Clock& clock_;
  ServerStats& stats_;
  BlockedClients& blocked_;
  std::map<uint64_t, Client> clients_;
  uint64_t next_id_ = 1;
  uint64_t next_inspected_ = 0;
};

}  // namespace mayfly
