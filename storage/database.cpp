#include "storage/database.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace mayfly {

Database::Database(size_t index, Arena& arena, Gate& gate, Prefetcher& prefetcher)
    : index_(index),
      arena_(arena),
      gate_(gate),
      prefetcher_(prefetcher),
      table_(std::make_unique<Table>(arena)) {}

void Database::reclaim(Entry& entry, Reclaimer reclaimer) {
  gate_.report_expiry(index_, entry, reclaimer);
  table_->erase(entry, table_->hash(entry.key()));
}

// Dead keys are freed after the walk, since that changes the table's shape.
void Database::visit_live(Visitor visit, FunctionRef<void(Table::Visitor)> walk) {
  std::vector<Entry*> dead;
  walk([&](Entry& entry) {
    if (!gate_.is_dead(entry.deadline())) {
      visit(entry);
    } else if (gate_.mode() == ExpiryMode::Delete) {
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

std::optional<std::string_view> Database::random_key() {
  constexpr int kDraws = 100;
  for (int draw = 0; draw < kDraws && table_->size() > 0; ++draw) {
    Entry& entry = table_->random_entry();
    if (!gate_.is_dead(entry.deadline())) return entry.key();
    if (gate_.mode() == ExpiryMode::Delete) reclaim(entry, Reclaimer::Lazy);
  }

  // Nearly every key is dead. Take the first live one after a random place, in one lap at most.
  const uint64_t start = arena_.random.below(Table::kCursorLimit);
  std::optional<std::string_view> found;
  const auto take = [&](Entry& entry) {
    if (!gate_.is_dead(entry.deadline())) found = entry.key();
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
  average_ttl_ = {};
}

void Database::swap_contents(Database& other) {
  gate_.report_replacement(index_);
  gate_.report_replacement(other.index_);
  std::swap(table_, other.table_);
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
  table_->sweep(gate_.now(),
                [&](Entry& entry) { gate_.report_expiry(index_, entry, Reclaimer::Sweep); });
}

}  // namespace mayfly
