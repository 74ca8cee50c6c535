#include "storage/database.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "storage/types/members.hpp"

namespace mayfly {

Database::Database(size_t index, Arena& arena, Gate& gate, Prefetcher& prefetcher)
    : index_(index),
      arena_(arena),
      gate_(gate),
      prefetcher_(prefetcher),
      table_(std::make_unique<Table>(arena)),
      member_index_(std::make_unique<MemberIndex>(arena)) {}

// Returns how many bytes the policy has noted.
inline size_t Database::report_expiry(Entry& entry, Reclaimer reclaimer) {
  size_t noted_bytes = 0;
  if (ExpiryPolicy* const policy = gate_.expiry_policy()) {
    Key key(*this, entry.key(), 0, &entry);
    noted_bytes = policy->on_expiry(index_, key);
  }
  gate_.report_expiry(index_, entry, reclaimer);
  forget_members(entry);
  return noted_bytes;
}

void Database::reclaim(Entry& entry, Reclaimer reclaimer) {
  report_expiry(entry, reclaimer);
  table_->erase(entry, table_->hash(entry.key()));
}

// Commands on sets and sorted sets are their own effects, and go by ranks and by other sets. So a
// replay, to which nothing is dead, does the same only if all the dead members have gone before.
void Database::check_members(Key& key, Purpose purpose) {
  const bool needs_all =
      key.type() != ValueType::Hash && (purpose == Purpose::Read || purpose == Purpose::Modify);
  if (gate_.mode() == ExpiryMode::Delete || (needs_all && purpose == Purpose::Modify)) {
    do reclaim_members(key, Reclaimer::Lazy);
    while (needs_all && key && Members(key, key.type()).holds_dead_members());
  } else if (purpose <= Purpose::Read && !is_live(*key.entry_)) {
    key.entry_ = nullptr;
  }
}

// Returns how many it freed, which is a bounded number.
size_t Database::reclaim_members(Key& key, Reclaimer reclaimer) {
  Members members(key, key.type());
  const std::vector<std::string> names = members.reclaim_some();
  if (names.empty()) return 0;
  gate_.report_member_expiry(index_, key.name(), key.type(), names, reclaimer);
  if (members.stores_nothing()) {
    key.remove();
    gate_.report_consequence(index_, key.name(), "del");
  }
  return names.size();
}

// For a name that the member index has given up.
size_t Database::review_members(std::string_view name, Reclaimer reclaimer) {
  Key key = held(name);
  if (!key.has_timed_members()) return 0;
  if (gate_.is_dead(key.deadline())) {
    reclaim(*key.entry_, reclaimer);
    return 0;
  }
  const size_t freed = reclaim_members(key, reclaimer);
  const Deadline next = key ? Members(key, key.type()).earliest() : Deadline::never();
  if (next.is_set()) member_index_->watch(name, next);
  return freed;
}

bool Database::is_live(Entry& entry) {
  if (gate_.is_dead(entry.deadline())) return false;
  if (!entry.has_timed_members()) return true;
  Key key(*this, entry.key(), 0, &entry);
  return Members(key, key.type()).has_live_member();
}

// Dead keys are freed after the walk, since that changes the table's shape.
void Database::visit_live(Visitor visit, FunctionRef<void(Table::Visitor)> walk) {
  std::vector<Entry*> dead;
  walk([&](Entry& entry) {
    if (is_live(entry)) {
      visit(entry);
    } else if (gate_.mode() == ExpiryMode::Delete && gate_.is_dead(entry.deadline())) {
      dead.push_back(&entry);
    }
  });
  for (Entry* entry : dead) reclaim(*entry, Reclaimer::Lazy);
}

void Database::for_each(Visitor visit) {
  visit_live(visit, [&](Table::Visitor each) { table_->for_each(each); });
}

uint64_t Database::scan(uint64_t cursor, size_t count, Visitor visit) {
  visit_live(visit, [&](Table::Visitor each) { cursor = table_->scan(cursor, count, each); });
  return cursor;
}

Deadline Database::earliest_in(std::string_view name) {
  Key key = held(name);
  return key.has_timed_members() ? std::min(key.deadline(), Members(key, key.type()).earliest())
                                 : key.deadline();
}

bool Database::is_set_with_deadlines(std::string_view name) {
  Key key = held(name);
  return key && key.type() != ValueType::Hash && Members(key, key.type()).has_deadlines();
}

size_t Database::memory_bytes(const Entry& entry) const {
  const size_t box_bytes = entry.is_boxed() ? entry.box().memory_bytes() : 0;
  return Slabs::usable_size(entry.size_bytes()) + box_bytes + table_->bytes_per_entry();
}

void Database::for_each_held(FunctionRef<void(Key&)> visit) {
  table_->for_each([&](Entry& entry) {
    Key key(*this, entry.key(), 0, &entry);
    visit(key);
  });
}

bool Database::evict_if(std::string_view name, FunctionRef<bool(const Entry&)> condition) {
  Key key = held(name);
  if (!key || !condition(key.entry())) return false;
  if (ExpiryPolicy* const policy = gate_.expiry_policy()) {
    if (policy->spares(name)) return false;
    policy->on_eviction(key);
  }
  gate_.report_eviction(index_, name);
  key.remove();
  return true;
}

std::optional<std::string_view> Database::random_key() {
  constexpr int kDraws = 100;
  for (int draw = 0; draw < kDraws && table_->size() > 0; ++draw) {
    Entry& entry = table_->random_entry();
    if (is_live(entry)) return entry.key();
    peek(std::string(entry.key()));  // The lazy check frees it, if it may.
  }

  // Nearly every key is dead. Take the first live one after a random place, in one lap at most.
  const uint64_t start = arena_.random.below(Table::kCursorLimit);
  std::optional<std::string_view> found;
  const auto take = [&](Entry& entry) {
    if (is_live(entry)) found = entry.key();
  };
  uint64_t cursor = start;
  do cursor = table_->scan(cursor, 1, take);
  while (!found && cursor != 0);
  while (!found && cursor < start && (cursor = table_->scan(cursor, 1, take)) != 0) {
  }
  return found;
}

void Database::flush() {
  gate_.report_replacement(index_);
  if (table_->size() == 0) return;
  arena_.trash.discard(std::exchange(table_, std::make_unique<Table>(arena_)));
  arena_.trash.discard(std::exchange(member_index_, std::make_unique<MemberIndex>(arena_)));
  average_ttl_ = {};
}

void Database::swap_contents(Database& other) {
  &gate_ == &other.gate_ ? gate_.report_swap(index_, other.index_)
                         : gate_.report_replacement(index_);
  std::swap(table_, other.table_);
  std::swap(member_index_, other.member_index_);
  std::swap(average_ttl_, other.average_ttl_);
}

Sample Database::sample(size_t count) {
  Sample sample{.drawn = std::min<size_t>(count, table_->expires().size())};
  double total_ttl = 0;
  for (size_t i = 0; i < sample.drawn; ++i) {
    Entry& entry = table_->random_expiring_entry();
    if (entry.deadline().has_passed(gate_.now())) {
      reclaim(entry, Reclaimer::Sampled);
      ++sample.dead;
    } else {
      total_ttl += static_cast<double>((entry.deadline().time() - gate_.now()).count());
    }
  }

  if (table_->expires().size() == 0) {
    average_ttl_ = {};
  } else if (sample.dead < sample.drawn) {
    constexpr int kSmoothing = 50;
    const double mean = total_ttl / static_cast<double>(sample.drawn - sample.dead);
    const std::chrono::milliseconds ttl(static_cast<int64_t>(mean));
    average_ttl_ += (ttl - average_ttl_) / (average_ttl_.count() == 0 ? 1 : kSmoothing);
  }
  return sample;
}

void Database::sweep_step() {
  constexpr size_t kMaxNotedBytes = 256 * 1024;
  size_t noted_bytes = 0;
  table_->sweep(gate_.now(), [&](Entry& entry) {
    if (noted_bytes >= kMaxNotedBytes) return false;
    noted_bytes += report_expiry(entry, Reclaimer::Sweep);
    return true;
  });
}

Sample Database::sample_members(size_t count) {
  Sample sample;
  size_t freed = 0;
  for (count = std::min(count, member_index_->size()); sample.drawn < count; ++sample.drawn) {
    if (freed >= Members::kReclaimedAtOnce) break;
    if (const auto name = member_index_->draw_due(gate_.now())) {
      freed += review_members(*name, Reclaimer::Sampled);
      ++sample.dead;
    }
  }
  return sample;
}

bool Database::refine_members_step() {
  const auto name = member_index_->take_earliest(gate_.now());
  if (!name) return false;
  Key key = held(*name);
  if (!key.has_timed_members()) return false;
  Members members(key, key.type());
  const bool is_exact = members.refine_earliest();
  if (members.earliest().is_set()) member_index_->watch(*name, members.earliest());
  return is_exact && members.earliest() == member_index_->earliest();
}

void Database::sweep_members_step() {
  if (const auto name = member_index_->next_due(gate_.now())) {
    review_members(*name, Reclaimer::Sweep);
  }
}

}  // namespace mayfly
