// The rules that set deadlines: `default-ttl`, `max-ttl`, `jitter` and `sliding`.
//
// SET and its relatives ask for the lawful deadline and store it with the value. Any other write
// that leaves a wrong one is noted, and put right once its handler has returned, as is a use that
// calls for a renewal. Either way the effects carry the deadline, so a replay needs no rules.
#pragma once

#include <string>
#include <vector>

#include "server/rules/follow_up.hpp"

namespace mayfly {

class Lifetimes final : public LifetimePolicy {
 public:
  explicit Lifetimes(const RuleParts& parts) : parts_(parts) {}

  // After the rules have changed. Says whether any of them concerns it.
  bool adopt_rules();

  void forget_uses() { uses_.clear(); }
  void settle();

 private:
  using milliseconds = std::chrono::milliseconds;

  struct Note {
    size_t database;
    std::string name;
    const ExpireRule* rule;
  };
  struct WriteNote : Note {
    Write write;
  };
  struct UseNote : Note {
    Deadline found;
  };

  Deadline lawful_deadline(std::string_view name, Deadline wanted, Write write) override;
  bool allows_lasting(std::string_view name) const override;
  void on_write(size_t database, const Key& key, Write write) override;
  void on_use(size_t database, const Key& key) override;

  Deadline after(std::optional<milliseconds> ttl) const;
  const ExpireRule* rule_broken_by(std::string_view name, Deadline deadline, Write write) const;
  Deadline lawful_under(const ExpireRule& rule, Deadline wanted, Write write) const;
  Deadline renewal_under(const ExpireRule& rule) const;

  RuleParts parts_;
  Gate& gate_ = parts_.keyspace.gate();

  // Over all rules. Most keys are seen to be fine by these, without any matching.
  bool has_default_ = false;
  std::optional<milliseconds> shortest_max_;
  milliseconds longest_sliding_{0};

  std::vector<WriteNote> writes_;
  std::vector<UseNote> uses_;
};

}  // namespace mayfly
