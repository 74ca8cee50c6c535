#include "storage/compactor.hpp"

namespace mayfly {

void Compactor::start(bool thorough) {
  if (running_ || !keyspace_.arena().slabs.is_worth_evacuating(thorough)) return;
  running_ = planning_ = true;
}

void Compactor::step() {
  if (planning_) {
    cursor_ = keyspace_.arena().slabs.plan_evacuation(cursor_);
    planning_ = cursor_ != 0;
    return;
  }
  if (!boxed_keys_.empty()) return step_box();

  if (!table_done_) {
    cursor_ = keyspace_.database(database_).compact(cursor_, [&](Entry& entry) {
      if (entry.is_boxed()) boxed_keys_.emplace_back(entry.key());
    });
    table_done_ = cursor_ == 0;
    return;
  }

  table_done_ = false;
  if (++database_ < keyspace_.databases().size()) return;
  keyspace_.arena().slabs.end_evacuation();
  database_ = 0;
  running_ = false;
  ++passes_;
}

void Compactor::step_box() {
  const Key key = keyspace_.database(database_).peek(boxed_keys_.back());
  box_cursor_ = key && key.entry().is_boxed() ? key.entry().box().compact(box_cursor_) : 0;
  if (box_cursor_ == 0) boxed_keys_.pop_back();
}

}  // namespace mayfly
