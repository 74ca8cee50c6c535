#include "storage/evictor.hpp"

#include <algorithm>

namespace mayfly {
namespace {

constexpr size_t kVictimsPerWindow = 32;

}  // namespace

bool Evictor::evict_one(const EvictionRule& rule) {
  if (std::exchange(rule_, rule) != rule) victims_.clear();
  while (true) {
    if (victims_.empty()) choose_victims();
    if (victims_.empty()) return false;
    const Victim victim = std::move(victims_.back());
    victims_.pop_back();
    const auto is_unchanged = [&](const Entry& entry) {
      return entry.stamp() == victim.stamp && entry.deadline() == victim.deadline;
    };
    if (keyspace_.database(victim.database).evict_if(victim.name, is_unchanged)) return true;
  }
}

size_t Evictor::eligible_in(const Database& database) const {
  return rule_.spares_lasting_keys ? database.table().expires().size() : database.table().size();
}

uint64_t Evictor::badness_of(const Entry& entry) const {
  if (rule_.order == EvictionRule::Order::Random) return keyspace_.arena().random.next();
  if (rule_.order == EvictionRule::Order::ByDeadline) return ~entry.deadline().bits();
  const Stamps& stamps = keyspace_.gate().stamps;
  return stamps.counts_uses() ? UINT8_MAX - stamps.frequency(entry)
                              : stamps.idle_time(entry).count();
}

// Neighbours are the quicker way, unless most of them would have to be spared.
void Evictor::sample(const Database& database, size_t count) {
  const Table& table = database.table();
  const size_t wanted = window_.size() + count;
  const auto consider = [&](const Entry& entry) {
    if (rule_.spares_lasting_keys && !entry.deadline().is_set()) return;
    window_.push_back({badness_of(entry), database.index(), &entry});
  };
  if (eligible_in(database) < table.size() / 4) {
    while (window_.size() < wanted) consider(table.random_expiring_entry());
  } else if (count == eligible_in(database)) {
    table.for_each(consider);
  } else {
    uint64_t& hand = hands_[database.index()];
    while (window_.size() < wanted) table.visit_neighbours(hand, wanted - window_.size(), consider);
  }
}

void Evictor::choose_victims() {
  const size_t samples = rule_.order == EvictionRule::Order::Random ? 1 : rule_.samples;
  size_t total = 0;
  for (const Database& database : keyspace_.databases()) total += eligible_in(database);
  const size_t size = std::min(total, kVictimsPerWindow * samples);
  const ExpiryPolicy* const policy = keyspace_.gate().expiry_policy();
  window_.clear();
  for (const Database& database : keyspace_.databases()) {
    const size_t eligible = eligible_in(database);
    if (eligible == 0) continue;
    const size_t share = (size * eligible + total - 1) / total;
    sample(database, std::min(eligible, share + (policy != nullptr ? policy->spared_count() : 0)));
  }
  if (policy != nullptr) {
    std::erase_if(window_,
                  [&](const Candidate& each) { return policy->spares(each.entry->key()); });
  }

  const auto chosen = std::span(window_).first((window_.size() + samples - 1) / samples);
  std::ranges::nth_element(window_, window_.begin() + std::ssize(chosen), std::greater(),
                           &Candidate::badness);
  std::ranges::sort(chosen, std::less(), &Candidate::badness);
  for (const Candidate& each : chosen) {
    const Entry& entry = *each.entry;
    victims_.push_back({each.database, std::string(entry.key()), entry.stamp(), entry.deadline()});
  }
}

}  // namespace mayfly
