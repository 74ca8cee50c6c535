#pragma once

#include <utility>

#include "server/diagnostics/stats.hpp"
#include "server/effects.hpp"
#include "server/rules/rule_set.hpp"
#include "storage/keyspace.hpp"

namespace mayfly {

// What rules still have to do about the running command or slice.
class FollowUp {
 public:
  explicit FollowUp(Effects& effects) : effects_(effects) {}

  bool is_due() const { return is_due_; }
  void request() { is_due_ = true; }

  // The effects from now until finish() are then replayed all or not at all.
  void request_atomically() {
    is_due_ = true;
    if (!std::exchange(is_atomic_, true)) effects_.begin_transaction();
  }

  void finish() {
    is_due_ = false;
    if (std::exchange(is_atomic_, false)) effects_.end_transaction();
  }

 private:
  Effects& effects_;
  bool is_due_ = false;
  bool is_atomic_ = false;
};

// What both halves of the rules work with.
struct RuleParts {
  const RuleSet& rules;
  Keyspace& keyspace;
  Effects& effects;
  FollowUp& follow_up;
  ServerStats& stats;
};

}  // namespace mayfly
