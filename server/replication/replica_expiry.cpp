#include "server/replication/replica_expiry.hpp"

#include "server/slice.hpp"

namespace mayfly {

void ReplicaExpiry::set_duty(Duty duty) {
  duty_ = duty;
  keyspace_.gate().set_hiding(Gate::Hider::Primary, duty == Duty::Following);
  rules_.set_scope(duty == Duty::AsPrimary  ? Rules::Scope::All
                   : duty == Duty::OnItsOwn ? Rules::Scope::Streams
                                            : Rules::Scope::None);
  if (duty != Duty::Following) local_keys_.clear();
  is_surveying_ = false;
  oldest_dead_ = Deadline::never();
  apply_settings();
}

void ReplicaExpiry::apply_settings() {
  const bool has_local_keys = !settings_.replica_read_only || !local_keys_.empty();
  keyspace_.gate().set_listening(
      *this, duty_ == Duty::OnItsOwn || (duty_ == Duty::Following && has_local_keys));
}

// Clients write while dead keys are hidden, and the primary's stream while deadlines are ignored.
void ReplicaExpiry::on_change(size_t database, std::string_view key, Event /*event*/) {
  if (duty_ != Duty::Following || keyspace_.gate().mode() != ExpiryMode::Hide) return;
  std::unique_ptr<MemberIndex>& keys = local_keys_[database];
  if (!keys) keys = std::make_unique<MemberIndex>(keyspace_.arena());
  keys->watch(key, Deadline::at({}));
}

// A key that the primary makes anew is its own again. Lesser changes leave local deadlines in it.
void ReplicaExpiry::on_remark(size_t database, std::string_view key, Event event) {
  if (keyspace_.gate().mode() != ExpiryMode::Ignore || !local_keys_.contains(database)) return;
  if (event == "new" || event == "overwritten") local_keys_[database]->forget(key);
}

void ReplicaExpiry::on_swap(size_t first, size_t second) {
  auto of_first = local_keys_.extract(first);
  auto of_second = local_keys_.extract(second);
  if (of_first) local_keys_[second] = std::move(of_first.mapped());
  if (of_second) local_keys_[first] = std::move(of_second.mapped());
}

void ReplicaExpiry::on_replacement(size_t database) {
  if (auto keys = local_keys_.extract(database))
    keyspace_.arena().trash.discard(std::move(keys.mapped()));
}

void ReplicaExpiry::maintain() {
  if (duty_ != Duty::Following) return;
  const SteadyTime start = clock_.steady();
  if (!is_surveying_) {
    if (start < next_survey_) return;
    next_survey_ = start + Duration(std::chrono::seconds(1)) / (2 * settings_.hz);
    is_surveying_ = true;
    next_index_ = 0;
    oldest_so_far_ = Deadline::never();
  }
  keyspace_.gate().set_time(clock_.wall());
  do is_surveying_ = expire_local_step() || survey_step();
  while (is_surveying_ && clock_.steady() - start < kSlice);
  if (!is_surveying_) oldest_dead_ = oldest_so_far_;
}

// An index knows only a lower bound, which may be that of a key long since extended or deleted.
bool ReplicaExpiry::survey_step() {
  for (; next_index_ < keyspace_.index_count(); ++next_index_) {
    if (!keyspace_.earliest(next_index_).has_passed(keyspace_.gate().now())) continue;
    if (keyspace_.refine_step(next_index_)) {
      if (const Deadline exact = keyspace_.earliest(next_index_++);
          exact.has_passed(keyspace_.gate().now())) {
        oldest_so_far_ = std::min(oldest_so_far_, exact);
      }
    }
    return true;
  }
  return false;
}

bool ReplicaExpiry::expire_local_step() {
  Gate& gate = keyspace_.gate();
  for (const auto& [index, keys] : local_keys_) {
    if (!keys->earliest().has_passed(gate.now())) continue;
    gate.set_hiding(Gate::Hider::Primary, false);
    const bool may_delete = gate.mode() == ExpiryMode::Delete;
    if (const auto name = may_delete ? keys->next_due(gate.now()) : std::nullopt) {
      Database& database = keyspace_.database(index);
      database.peek(*name);
      if (const Deadline next = database.earliest_in(*name); next.is_set())
        keys->watch(*name, next);
    }
    gate.set_hiding(Gate::Hider::Primary, true);
    return may_delete;
  }
  return false;
}

}  // namespace mayfly
