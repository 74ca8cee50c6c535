#include "server/survey/forecast.hpp"

#include <algorithm>

namespace mayfly {
namespace {

using Amount = Forecast::Amount;

void count(Amount& amount, const Database& database, const Entry& entry) {
  amount.keys += 1;
  amount.bytes += static_cast<double>(database.memory_bytes(entry));
}

Amount scaled(Amount amount, size_t total, size_t sampled) {
  const double factor =
      sampled == 0 ? 0 : static_cast<double>(total) / static_cast<double>(sampled);
  return {amount.keys * factor, amount.bytes * factor};
}

// If they are too rare to turn up in the sample, they are taken to be like the others.
Amount estimate_lasting(Database& database, const KeyFilter& filter) {
  const Table& table = database.table();
  const size_t total = table.size() - table.expires().size();
  std::array<Amount, 2> shown;  // Without a deadline, and with one.
  std::array<size_t, 2> sampled{};
  const auto consider = [&](Entry& entry) {
    const size_t kind = entry.deadline().is_set() ? 1 : 0;
    ++sampled[kind];
    if (filter.shows(entry.key()) && database.is_live(entry)) count(shown[kind], database, entry);
  };
  uint64_t hand = 0;
  do table.visit_neighbours(hand, Forecast::kSampleSize, consider);
  while (hand != 0 && sampled[0] < total && sampled[0] + sampled[1] < 2 * Forecast::kSampleSize);
  const size_t kind = sampled[0] == 0 && filter.shows_all() ? 1 : 0;
  return scaled(shown[kind], total, sampled[kind]);
}

}  // namespace

Forecast::Forecast(Database& database, WallTime now, const KeyFilter& filter)
    : lasting(estimate_lasting(database, filter)) {
  size_t sampled = 0;
  const auto consider = [&](Entry& entry) {
    ++sampled;
    if (!filter.shows(entry.key()) || !database.is_live(entry)) return;
    const auto left = entry.deadline().time() - now;
    const auto* const horizon = std::ranges::lower_bound(kHorizons, left, {}, &Horizon::reach);
    count(due[horizon - kHorizons.data()], database, entry);
  };
  const Table& table = database.table();
  uint64_t cursor = 0;
  do cursor = table.scan_due(cursor, Deadline::never(), consider);
  while (cursor != 0 && sampled < kSampleSize);
  for (Amount& amount : due) amount = scaled(amount, table.expires().size(), sampled);
}

}  // namespace mayfly
