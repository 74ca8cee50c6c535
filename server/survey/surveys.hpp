#pragma once

#include <list>

#include "server/clients/clients.hpp"
#include "server/survey/soonest_keys.hpp"
#include "storage/keyspace.hpp"

namespace mayfly {

// Clients that wait for a search which is too long for one slice.
class Surveys {
 public:
  Surveys(const Clock& clock, Keyspace& keyspace, Clients& clients);

  // Replies at once if that is quick, or if the client may not block.
  void answer_or_block(Client& client, SoonestKeys search, ReplyWriter& reply, bool may_block);

  // Once a turn.
  void maintain();
  std::optional<SteadyTime> next_alarm() const;

 private:
  struct Waiting {
    Client* client;
    SoonestKeys search;
  };

  bool run_slice(SoonestKeys& search) const;

  const Clock& clock_;
  Gate& gate_;
  std::list<Waiting> waiting_;  // They take turns.
};

}  // namespace mayfly
