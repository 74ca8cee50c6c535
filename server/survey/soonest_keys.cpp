#include "server/survey/soonest_keys.hpp"

namespace mayfly {

bool SoonestKeys::step() {
  cursor_ = database_->table().scan_due(cursor_, bound(), [&](Entry& entry) {
    if (entry.deadline() >= bound() || !filter_.shows(entry.key()) || !database_->is_live(entry))
      return;
    best_.insert({entry.deadline(), std::string(entry.key())});
    if (best_.size() > capacity()) best_.erase(std::prev(best_.end()));
  });
  return cursor_ == 0;
}

std::vector<SoonestKeys::Found> SoonestKeys::result() const {
  const Table& table = database_->table();
  std::vector<Found> keys;
  for (const Found& found : best_) {
    if (keys.size() == count_) break;
    Entry* const entry = table.find(found.name, table.hash(found.name));
    if (entry != nullptr && entry->deadline() == found.deadline && database_->is_live(*entry)) {
      keys.push_back(found);
    }
  }
  return keys;
}

}  // namespace mayfly
