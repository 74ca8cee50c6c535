#include "storage/compactor.hpp"

#include <utility>

namespace mayfly {

void Compactor::start(bool thorough) {
  const Slabs& slabs = keyspace_.arena().slabs;
  if (is_running() || slabs.free_count() == frees_at_start_) return;
  if (!slabs.is_worth_evacuating(thorough)) return;
  frees_at_start_ = slabs.free_count();
  stage_ = Stage::Planning;
}

void Compactor::step() {
  if (!boxed_keys_.empty()) return step_box();
  cursor_ = step_stage();
  if (cursor_ == 0) next_stage();
}

// Returns the next cursor.
uint64_t Compactor::step_stage() {
  Database& database = keyspace_.database(database_);
  switch (stage_) {
    case Stage::Idle: break;
    case Stage::Planning: return keyspace_.arena().slabs.plan_evacuation(cursor_);
    case Stage::Keys:
      return database.compact(cursor_, [&](Entry& entry) {
        if (entry.is_boxed()) boxed_keys_.emplace_back(entry.key());
      });
    case Stage::MemberIndex: return database.compact_member_index(cursor_);
    case Stage::LocalKeys:
      const auto keys = keyspace_.local_keys().find(database_);
      if (keys != keyspace_.local_keys().end()) return keys->second->compact(cursor_);
  }
  return 0;
}

void Compactor::next_stage() {
  if (stage_ != Stage::LocalKeys) {
    stage_ = static_cast<Stage>(std::to_underlying(stage_) + 1);
  } else if (++database_ < keyspace_.databases().size()) {
    stage_ = Stage::Keys;
  } else {
    keyspace_.arena().slabs.end_evacuation();
    database_ = 0;
    stage_ = Stage::Idle;
    ++passes_;
  }
}

void Compactor::step_box() {
  const Key key = keyspace_.database(database_).peek(boxed_keys_.back());
  box_cursor_ = key && key.entry().is_boxed() ? key.entry().box().compact(box_cursor_) : 0;
  if (box_cursor_ == 0) boxed_keys_.pop_back();
}

}  // namespace mayfly
