#include "server/rules/lifetimes.hpp"

#include <algorithm>

namespace mayfly {
namespace {

// A renewal adds this share of the TTL, so the next is not due before as much time has passed.
constexpr int kSlackDivisor = 16;

constexpr size_t kRetainedNotes = 1024;

template <class Note>
void discard(std::vector<Note>& notes) {
  notes.clear();
  if (notes.capacity() > kRetainedNotes) notes.shrink_to_fit();
}

}  // namespace

bool Lifetimes::adopt_rules() {
  has_default_ = false;
  shortest_max_.reset();
  longest_sliding_ = {};
  for (const ExpireRule& rule : parts_.rules.all()) {
    has_default_ |= rule.default_ttl.has_value();
    if (rule.max_ttl)
      shortest_max_ = std::min(*rule.max_ttl, shortest_max_.value_or(*rule.max_ttl));
    if (rule.is_sliding) longest_sliding_ = std::max(longest_sliding_, *rule.default_ttl);
  }
  return has_default_ || shortest_max_;
}

inline Deadline Lifetimes::after(std::optional<milliseconds> ttl) const {
  return ttl ? Deadline::at(gate_.now() + *ttl) : Deadline::never();
}

inline const ExpireRule* Lifetimes::rule_broken_by(std::string_view name, Deadline deadline,
                                                   Write write) const {
  const bool wants_default = write == Write::Whole && !deadline.is_set();
  if (!(wants_default && has_default_) && deadline <= after(shortest_max_)) return nullptr;
  const ExpireRule* const rule = parts_.rules.match(name);
  const bool is_broken =
      rule != nullptr && ((wants_default && rule->default_ttl) || deadline > after(rule->max_ttl));
  return is_broken ? rule : nullptr;
}

Deadline Lifetimes::lawful_under(const ExpireRule& rule, Deadline wanted, Write write) const {
  if (write == Write::Whole && !wanted.is_set() && rule.default_ttl) {
    const milliseconds most = *rule.default_ttl * rule.jitter_percent / 100;
    const milliseconds jitter(parts_.keyspace.arena().random.below(most.count() + 1));
    wanted = after(*rule.default_ttl + jitter);
  }
  return std::min(wanted, after(rule.max_ttl));
}

Deadline Lifetimes::renewal_under(const ExpireRule& rule) const {
  return std::min(after(*rule.default_ttl + *rule.default_ttl / kSlackDivisor),
                  after(rule.max_ttl));
}

Deadline Lifetimes::lawful_deadline(std::string_view name, Deadline wanted, Write write) {
  const ExpireRule* const rule = rule_broken_by(name, wanted, write);
  return rule != nullptr ? lawful_under(*rule, wanted, write) : wanted;
}

bool Lifetimes::allows_lasting(std::string_view name) const {
  return rule_broken_by(name, Deadline::never(), Write::Part) == nullptr;
}

void Lifetimes::on_write(size_t database, const Key& key, Write write) {
  const ExpireRule* const rule = rule_broken_by(key.name(), key.deadline(), write);
  if (rule == nullptr) return;
  if (!writes_.empty() && writes_.back().database == database &&
      writes_.back().name == key.name()) {
    if (write == Write::Whole) writes_.back().write = write;
    return;
  }
  writes_.push_back({{database, std::string(key.name()), rule}, write});
  parts_.follow_up.request_atomically();
}

void Lifetimes::on_use(size_t database, const Key& key) {
  const Deadline deadline = key.deadline();
  if (deadline >= after(longest_sliding_) || !gate_.stamps.is_touching()) return;
  const ExpireRule* const rule = parts_.rules.match(key.name());
  if (rule == nullptr || !rule->is_sliding || deadline >= after(rule->default_ttl)) return;
  uses_.push_back({{database, std::string(key.name()), rule}, deadline});
  parts_.follow_up.request();
}

// A command that has set a deadline itself gets no renewal on top.
void Lifetimes::settle() {
  for (const WriteNote& note : writes_) {
    Key key = parts_.keyspace.database(note.database).peek(note.name);
    const Deadline deadline = lawful_under(*note.rule, key.deadline(), note.write);
    if (!key || deadline == key.deadline()) continue;
    key.set_deadline(deadline);
    parts_.effects.record(note.database, "PEXPIREAT", note.name, deadline);
  }
  for (const UseNote& note : uses_) {
    Key key = parts_.keyspace.database(note.database).peek(note.name);
    if (key.deadline() != note.found) continue;
    const Deadline deadline = renewal_under(*note.rule);
    key.renew(deadline);
    parts_.effects.record(note.database, "PEXPIREAT", note.name, deadline);
    ++parts_.stats.renewals;
  }
  discard(writes_);
  discard(uses_);
}

}  // namespace mayfly
