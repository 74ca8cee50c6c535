#include "server/replication/failover.hpp"

#include <spdlog/spdlog.h>

namespace mayfly {

void Failover::begin(Plan plan) {
  plan_ = std::move(plan);
  pause_.impose(Pause::Scope::Writes);
  replication_.ask_for_acknowledgements();
}

void Failover::abort(std::string_view reason) {
  spdlog::warn("The failover is off: {}", reason);
  if (replication_.follower() != nullptr) replication_.lead();
  end();
}

void Failover::end() {
  plan_.reset();
  pause_.impose(Pause::Scope::Nothing);
}

std::string_view Failover::name_of_state() const {
  if (!plan_) return "no-failover";
  return replication_.follower() == nullptr ? "waiting-for-sync" : "failover-in-progress";
}

void Failover::maintain() {
  if (!plan_) return;
  if (const Follower* const follower = replication_.follower()) {
    if (follower->is_accepted()) return end();
    if (!follower->last_error().empty()) abort(follower->last_error());
    return;
  }
  const bool is_late = plan_->deadline && clock_.steady() >= *plan_->deadline;
  if (const auto target = is_late && plan_->is_forced ? plan_->target : ready_target()) {
    replication_.follow(*target, true);
  } else if (is_late) {
    abort("no replica caught up in time");
  }
}

std::optional<Replication::Address> Failover::ready_target() {
  const uint64_t offset = replication_.offset();
  for (const auto& [id, replica] : replication_.replicas.all()) {
    Replication::Address address{replica.host, replica.port};
    if (replica.is_online() && replica.acknowledged == offset &&
        plan_->target.value_or(address) == address) {
      return address;
    }
  }
  return std::nullopt;
}

}  // namespace mayfly
