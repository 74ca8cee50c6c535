#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "conf/settings.hpp"
#include "server/access/users.hpp"
#include "server/clients/client.hpp"
#include "server/diagnostics/stats.hpp"

namespace mayfly {

// The connected clients, and the limits that they are held to.
class Clients {
 public:
  Clients(const Settings& settings, const Clock& clock, ServerStats& stats, const Users& users)
      : settings_(settings), clock_(clock), stats_(stats), users_(users) {}

  // A client that may not connect is given the reason and starts out draining. The transport calls
  // remove() when it is done with the client.
  Client& add(const Peer& peer, Transport& transport);
  void remove(Client& client);

  // One that stands for a primary or the log. It has every right, and no limit applies.
  Client& add_primary(const Peer& peer, Transport& transport);

  // Each part that keeps something about clients says here how to let go of it. reset() does so,
  // and makes the connection as good as new.
  void on_reset(std::function<void(Client&)> forget) { forgetters_.push_back(std::move(forget)); }
  void reset(Client& client);

  // Sends a client a message that is not a reply. write(writer) encodes it.
  template <class Write>
  void push(Client& client, Write write) {
    if (!client.is_open()) return;
    ReplyWriter& writer = client.is_running ? deferring_writer(client) : client.reply;
    const bool was_empty = writer.buffer().empty();
    const size_t limit = reply_hard_limit(client);
    writer.buffer().set_limit(limit);
    write(writer);
    if (was_empty) client.wake();
    if (writer.buffer().overflowed() || writer.buffer().size() >= limit) drop_for_output(client);
  }

  // By id, which is the order of arrival.
  std::map<uint64_t, Client>& all() { return clients_; }
  size_t size() const { return clients_.size(); }

  // Null if it has gone.
  Client* find(uint64_t id);

  // Without what their replies share with the data or with each other.
  size_t memory_bytes() const;

  bool needs_authentication(const Client& client) const {
    return !client.authenticated && users_.requires_authentication();
  }

  // Past this many unsent bytes, a client's requests wait until it has read some replies. Requests
  // that only read wait sooner, since nothing is lost if a client leaves before they have run.
  struct BacklogLimits {
    size_t for_reads;
    size_t for_all;
  };
  BacklogLimits reply_backlog_limits(const Client& client) const;

  // Past this many, it is closed.
  size_t reply_hard_limit(const Client& client) const;

  // Closes a client whose buffers have outgrown their limits.
  void enforce_limits(Client& client, SteadyTime now);

  // The same for a replica, which has this much of the stream yet to be sent.
  void enforce_replica_limits(Client& client, size_t lag_bytes, SteadyTime now);

  // Closes the largest clients while all together are over `maxmemory-clients`.
  void enforce_total_limit();

  // Nothing is sent to a client that has written past this position of the effects stream, since
  // the log does not have that yet.
  void hold_replies_past(uint64_t position);
  bool is_held(const Client& client) const { return client.written_through > held_past_; }

  // Gives about one in `rounds` of the clients their periodic check: for timeouts, limits, and
  // buffers that they no longer need.
  void inspect_some(size_t rounds);

 private:
  static ReplyWriter& deferring_writer(Client& client);
  const OutputBufferLimit& output_limit_of(const Client& client) const;
  void drop_for_output(Client& client);
  void inspect(Client& client, SteadyTime now);
  Client& emplace(const Peer& peer, Transport& transport);
  static bool is_over_soft_limit(Client& client, const OutputBufferLimit& limit, size_t bytes,
                                 SteadyTime now);

  const Settings& settings_;
  const Clock& clock_;
  ServerStats& stats_;
  const Users& users_;
  std::vector<std::function<void(Client&)>> forgetters_;
  std::map<uint64_t, Client> clients_;
  uint64_t next_id_ = 1;
  uint64_t next_inspected_ = 0;
  uint64_t held_past_ = UINT64_MAX;
};

}  // namespace mayfly
