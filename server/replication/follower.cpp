#include "server/replication/follower.hpp"

#include <spdlog/spdlog.h>

#include "protocol/words.hpp"

namespace mayfly {

using namespace std::chrono_literals;
using Duty = ReplicaExpiry::Duty;

Follower::Follower(const PrimaryLink::Parts& parts, ReplicaExpiry& expiry, bool takes_over)
    : parts_(parts),
      expiry_(expiry),
      takes_over_(takes_over),
      silent_since_(parts.clock.steady()),
      last_turn_(silent_since_) {}

void Follower::maintain() {
  const SteadyTime now = parts_.clock.steady();
  if (is_syncing()) silent_since_ += now - last_turn_;
  last_turn_ = now;

  if (!link_ && now >= retry_at_) {
    retry_at_ = now + 1s;
    link_ = std::make_unique<PrimaryLink>(parts_, std::exchange(takes_over_, false));
  }
  if (link_) advance_link();

  const auto grace = parts_.settings.replica_expire_grace;
  if (grace > 0s && now - silent_since_ >= grace && !is_syncing() &&
      expiry_.oldest_dead().is_set()) {
    go_alone();
  }
}

void Follower::advance_link() {
  std::optional<std::string> failure;
  try {
    link_->advance();
  } catch (const LinkError& error) {
    failure = error.what();
  }
  if (is_up()) {
    silent_since_ = *link_->applied_at();
    syncs_ = {};
    last_error_.clear();
    if (expiry_.duty() != Duty::Following) expiry_.set_duty(Duty::Following);
  }
  if (failure) drop_link(*failure);
}

// A snapshot that cannot be loaded costs the primary a fork each time, so those attempts thin out.
void Follower::drop_link(const std::string& reason) {
  const SteadyTime now = parts_.clock.steady();
  if (is_up()) down_since_ = now;
  if (is_syncing() && link_->snapshot() && link_->snapshot()->is_whole()) {
    syncs_.end(now, false);
    retry_at_ = syncs_.retry_at();
  }
  link_.reset();
  if (std::exchange(last_error_, reason) == reason) return;
  const std::vector<std::string>& primary = parts_.settings.replicaof;
  spdlog::error("No link to the primary {} port {}: {}", quote(primary[0]), primary[1], reason);
}

void Follower::go_alone() {
  if (link_) drop_link("it has been silent for replica-expire-grace");
  parts_.replicas.drop_all();
  parts_.backlog.disown();
  expiry_.set_duty(Duty::OnItsOwn);
  spdlog::warn("Freeing dead keys without the primary. The next sync will be a full one");
}

}  // namespace mayfly
