#pragma once

#include <vector>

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

  // Ends every wait without a reply, and returns the clients.
  std::vector<Client*> abandon_all();

  // Once a turn.
  void maintain();
  std::optional<SteadyTime> next_alarm() const;

 private:
  bool answer(const Request& request, ReplyWriter& reply, bool is_final) const;

  const Clock& clock_;
  const Replicas& replicas_;
  AppendLog& log_;
  std::vector<Request> waiting_;
};

}  // namespace mayfly
