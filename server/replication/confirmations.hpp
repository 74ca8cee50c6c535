#pragma once

#include <map>

#include "server/persistence/append_log.hpp"
#include "server/replication/replicas.hpp"

namespace mayfly {

// Clients that wait for their writes to reach replicas or logs: WAIT and WAITAOF.
class Confirmations {
 public:
  struct Request {
    Client* client;
    uint64_t offset;  // In the replication stream.
    int64_t replicas;
    std::optional<bool> needs_own_log;  // Only WAITAOF has this.
    std::optional<SteadyTime> deadline;
  };

  Confirmations(const Clock& clock, Clients& clients, const Replicas& replicas, AppendLog& log);

  // Replies at once, or else blocks the client and returns false.
  bool answer_or_block(const Request& request, ReplyWriter& reply, bool may_block);

  bool contains(const Client& client) const { return waiting_.contains(client.id); }

  // These end the wait of a client that has one. Whoever calls the first gives the reply.
  void release(Client& client);
  void time_out(Client& client);

  // Once a turn.
  void maintain();
  std::optional<SteadyTime> next_alarm() const;

 private:
  int64_t confirming_replicas(const Request& request) const;
  bool is_logged(const Request& request) const;
  bool is_met(const Request& request);
  void answer(const Request& request, ReplyWriter& reply) const;

  const Clock& clock_;
  const Replicas& replicas_;
  AppendLog& log_;
  std::map<uint64_t, Request> waiting_;  // By client.
};

}  // namespace mayfly
