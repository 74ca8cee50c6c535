// Holds one machine to the promises. Every method may throw BrokenPromise.
//
// The model follows a primary step by step, and each state that it passes through joins a history.
// A replica may only move forward through that history, and a crash may only take a machine back to
// a state in it that is no older than what the machine has promised to keep.
#pragma once

#include <deque>
#include <span>

#include "commands/simulation/machine.hpp"

namespace mayfly::test::simulation {

using History = std::deque<Dataset>;

enum class Crash { Kill, PowerCut };

class Checks {
 public:
  // The history starts with no data, as the machine does.
  Checks(Machine& machine, History& history) : machine_(machine), history_(history) {}

  const Dataset& expected() const { return history_[state_]; }
  size_t state() const { return state_; }

  // After whatever has let the machine run, with the transaction that it has been sent, if any.
  // Says whether that has changed anything.
  bool review(std::span<const Order> writes = {});

  // After the review of a turn. A replica `is_cut_off` while nothing can reach it.
  void check_reclaimed(Machine::Turn turn, bool has_alarm, bool is_cut_off);

  // Before the review.
  void check_read(const Order& read, const RespValue& reply) const;

  // A client has been told that the write which led to `state` is done, or that SAVE is.
  void note_acknowledged(size_t state);
  void note_saved() { durable_ = state_; }

  // After the boot.
  void check_recovery(Crash crash);

  // This machine has been promoted, and the other follows it.
  void take_over_from(Checks& other);

 private:
  struct Acknowledged {
    size_t state;
    SteadyTime at;
  };

  void move_to(Dataset data);
  void check_right_to_expire() const;
  void follow_to(const Dataset& held);
  void note_syncs();
  std::optional<size_t> find_state(const Dataset& data, size_t from) const;
  void restart_grace();

  Machine& machine_;
  History& history_;

  // These are places in the history.
  size_t state_ = 0;
  size_t followed_ = 0;            // The last that it has had from a primary.
  size_t durable_ = 0;             // It will keep at least this through a power cut,
  std::deque<Acknowledged> told_;  // and these through a kill.

  uint64_t offset_ = 0;
  SteadyTime applied_at_ = machine_.clock.steady();
  SteadyTime reachable_at_ = applied_at_;
  bool was_syncing_ = false;
  int overdue_ticks_ = 0;
};

// Whether the replica says that it has all of the primary's stream. Throws if it says so wrongly.
bool check_convergence(Machine& primary, const Dataset& of_primary, Machine& replica,
                       const Dataset& of_replica);

}  // namespace mayfly::test::simulation
