// FAILOVER: a primary and one of its replicas change places without losing a write.
//
// Writes wait until the replica has all of them. The primary then follows it, and its PSYNC tells
// the replica to lead. The writes that waited are refused as on any replica.
#pragma once

#include "server/clients/pause.hpp"
#include "server/replication/replication.hpp"

namespace mayfly {

class Failover {
 public:
  struct Plan {
    std::optional<Replication::Address> target;  // By default, the first to catch up.
    std::optional<SteadyTime> deadline;
    bool is_forced = false;  // At the deadline it goes ahead, rather than give up.
  };

  Failover(const Clock& clock, Replication& replication, Pause& pause)
      : clock_(clock), replication_(replication), pause_(pause) {}

  void begin(Plan plan);
  void abort(std::string_view reason);

  bool is_under_way() const { return plan_.has_value(); }
  std::string_view name_of_state() const;

  // Once a turn, outside any command.
  void maintain();

 private:
  std::optional<Replication::Address> ready_target();
  void end();

  const Clock& clock_;
  Replication& replication_;
  Pause& pause_;
  std::optional<Plan> plan_;
};

}  // namespace mayfly
