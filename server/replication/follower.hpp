// A replica's side of replication: keeps a link to the primary, and gives up on it when it must.
//
// After `replica-expire-grace` without a word, a replica that holds a dead key frees it. From then
// on its data is no point in the primary's history, so first it closes the link, disowns that
// history and drops its own replicas. Their next sync is a full one, like its own.
#pragma once

#include "server/persistence/attempts.hpp"
#include "server/replication/primary_link.hpp"
#include "server/replication/replica_expiry.hpp"

namespace mayfly {

class Follower {
 public:
  Follower(const PrimaryLink::Parts& parts, ReplicaExpiry& expiry, bool takes_over);

  // Once a turn, outside any command.
  void maintain();

  // Null between attempts.
  PrimaryLink* link() const { return link_.get(); }
  bool is_up() const { return has_reached(PrimaryLink::Stage::Following); }
  bool is_syncing() const { return link_ && link_->stage() == PrimaryLink::Stage::Syncing; }
  bool is_accepted() const { return has_reached(PrimaryLink::Stage::Syncing); }

  std::optional<SteadyTime> down_since() const { return down_since_; }  // None if never up.
  const std::string& last_error() const { return last_error_; }

 private:
  bool has_reached(PrimaryLink::Stage stage) const { return link_ && link_->stage() >= stage; }
  void advance_link();
  void drop_link(const std::string& reason);
  void go_alone();

  PrimaryLink::Parts parts_;
  ReplicaExpiry& expiry_;
  bool takes_over_;
  std::unique_ptr<PrimaryLink> link_;
  SteadyTime retry_at_;
  Attempts syncs_;
  SteadyTime silent_since_;  // Moved on by the time that full syncs take.
  SteadyTime last_turn_;
  std::optional<SteadyTime> down_since_;
  std::string last_error_;
};

}  // namespace mayfly
