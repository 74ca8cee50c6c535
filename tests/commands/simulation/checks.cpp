#include "commands/simulation/checks.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace mayfly::test::simulation {
namespace {

// A replica needs this many to find a dead key, give up on its primary, and sweep.
constexpr int kTicksToGoAlone = 3;

void collect_scalars(const RespValue& reply, std::vector<std::string>& scalars) {
  if (!reply.is_aggregate()) scalars.push_back(reply.text);
  for (const RespValue& element : reply.elements) collect_scalars(element, scalars);
}

std::string contrast(const Dataset& held, const Dataset& expected) {
  return fmt::format("It holds{}  and not{}", describe(held), describe(expected));
}

}  // namespace

bool Checks::review(std::span<const Order> writes) {
  const bool has_streams = !machine_.engine().settings.expire_rule.empty();
  for (const Expiry& expiry : machine_.take_events()) {
    check_right_to_expire();
    Dataset data = expected();
    expire(data, expiry, machine_.now(), has_streams);
    move_to(std::move(data));
  }
  const size_t before_writes = state_;
  if (!writes.empty()) {
    Dataset data = expected();
    for (const Order& write : writes) apply_write(data, write.request, machine_.now());
    if (data != expected()) move_to(std::move(data));
  }

  if (const Dataset held = machine_.held(); held != expected()) {
    if (machine_.follower() == nullptr) {
      throw BrokenPromise("the data follows from the writes and from one event for each expiry",
                          contrast(held, expected()));
    }
    follow_to(held);
  }
  const uint64_t offset = machine_.engine().replication.backlog.offset();
  if (std::exchange(offset_, offset) != offset) applied_at_ = machine_.clock.steady();
  if (!machine_.has_lost_power()) note_syncs();
  return state_ != before_writes;
}

void Checks::move_to(Dataset data) {
  state_ = history_.size();
  history_.push_back(std::move(data));
}

void Checks::check_right_to_expire() const {
  const Duration silence = machine_.clock.steady() - applied_at_;
  if (machine_.follower() != nullptr && silence < machine_.engine().settings.replica_expire_grace) {
    throw BrokenPromise("never early", "A replica has freed something within its grace");
  }
}

// What it had of its own is gone, and so is the promise to keep that.
void Checks::follow_to(const Dataset& held) {
  const std::optional<size_t> state = find_state(held, followed_);
  if (!state) {
    throw BrokenPromise("a replica holds what its primary has held", contrast(held, expected()));
  }
  durable_ = std::min(durable_, followed_);
  told_.clear();
  state_ = followed_ = *state;
}

// The first is what WAITAOF goes by. It also covers events, which must not come a second time.
void Checks::note_syncs() {
  const Engine& engine = machine_.engine();
  if (engine.persistence.log.has_synced(engine.effects.position())) durable_ = state_;
  if (machine_.host.holds_threads) return;
  for (; !told_.empty() && machine_.clock.steady() - told_.front().at >= 1s; told_.pop_front()) {
    durable_ = std::max(durable_, told_.front().state);
  }
}

void Checks::check_reclaimed(Machine::Turn turn, bool has_alarm, bool is_cut_off) {
  const SteadyTime now = machine_.clock.steady();
  const bool holds_dead = earliest_deadline(expected()) < machine_.now();
  bool is_overdue = holds_dead && (turn == Machine::Turn::WithTick || has_alarm);
  if (const Follower* const follower = machine_.follower()) {
    const bool was_syncing = std::exchange(was_syncing_, follower->is_syncing());
    if (!is_cut_off || was_syncing || was_syncing_) reachable_at_ = now;
    if (!holds_dead || now - reachable_at_ < machine_.engine().settings.replica_expire_grace) {
      overdue_ticks_ = 0;
    } else if (turn == Machine::Turn::WithTick) {
      ++overdue_ticks_;
    }
    is_overdue = overdue_ticks_ >= kTicksToGoAlone;
  }
  if (!is_overdue) return;
  throw BrokenPromise("always reclaimed",
                      fmt::format("At {} it holds{}", machine_.now(), describe(expected())));
}

void Checks::check_read(const Order& read, const RespValue& reply) const {
  std::vector<std::string> scalars;
  collect_scalars(reply, scalars);
  const std::vector<std::string> wanted = answer(expected(), read, machine_.now());
  if (std::ranges::is_permutation(scalars, wanted)) return;
  throw BrokenPromise("seen until its deadline, and never late",
                      fmt::format("At {} it replied {} and not {}, holding{}", machine_.now(),
                                  render(reply), render(wanted), describe(expected())));
}

void Checks::note_acknowledged(size_t state) {
  const Settings& settings = machine_.engine().settings;
  if (!settings.appendonly) return;
  told_.push_back({state, machine_.clock.steady()});
  if (settings.appendfsync == SyncPolicy::Always) durable_ = std::max(durable_, state);
}

void Checks::check_recovery(Crash crash) {
  const Dataset held = machine_.held();
  size_t owed = durable_;
  if (crash == Crash::Kill && !told_.empty()) owed = std::max(owed, told_.back().state);
  if (!find_state(held, owed)) {
    throw BrokenPromise(
        find_state(held, 0) ? "no acknowledged write is lost" : "a crash leaves data that once was",
        contrast(held, history_[owed]));
  }
  move_to(held);
  if (crash == Crash::PowerCut) {
    durable_ = state_;
    told_.clear();
  }
  restart_grace();
}

void Checks::take_over_from(Checks& other) {
  move_to(expected());
  other.followed_ = state_;
  other.restart_grace();
}

void Checks::restart_grace() {
  offset_ = machine_.engine().replication.backlog.offset();
  applied_at_ = reachable_at_ = machine_.clock.steady();
}

std::optional<size_t> Checks::find_state(const Dataset& data, size_t from) const {
  for (; from < history_.size(); ++from) {
    if (history_[from] == data) return from;
  }
  return std::nullopt;
}

bool check_convergence(Machine& primary, const Dataset& of_primary, Machine& replica,
                       const Dataset& of_replica) {
  const Backlog& sent = primary.engine().replication.backlog;
  const Backlog& applied = replica.engine().replication.backlog;
  if (applied.id() != sent.id() || applied.offset() != sent.offset()) return false;
  if (of_replica == of_primary) return replica.follower()->is_up();
  throw BrokenPromise("replicas converge", contrast(of_replica, of_primary));
}

}  // namespace mayfly::test::simulation
