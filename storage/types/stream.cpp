#include "storage/types/stream.hpp"

#include <algorithm>

namespace mayfly {

Stream::Stream(const Stream& other)
    : arena_(other.arena_), entries_(other.entries_), history_(other.history_) {
  ++arena_.stream_count;
  for (const auto& [name, group] : other.groups_) {
    groups_.emplace(name, std::make_unique<ConsumerGroup>(*group));
  }
}

std::optional<StreamId> Stream::next_id(WallTime now) const {
  const StreamId by_clock{static_cast<uint64_t>(now.time_since_epoch().count()), 0};
  return by_clock > history_.last_id ? by_clock : history_.last_id.successor();
}

bool Stream::erase(StreamId id) {
  if (!entries_.erase(id)) return false;
  history_.max_deleted_id = std::max(history_.max_deleted_id, id);
  return true;
}

Trimmed Stream::trim(const TrimRule& rule) {
  if (rule.references == ReferencePolicy::Respect) return trim_unreferenced(rule);
  Trimmed trimmed;
  const auto pop = [&](size_t count) {
    pop_front(count, rule.references);
    trimmed.count += count;
  };
  while (!entries_.empty() && entries_.first_chunk_size() <= rule.limit - trimmed.count) {
    if (first_chunk_is_excess(rule)) {
      pop(entries_.first_chunk_size());
      continue;
    }
    if (rule.is_approximate && rule.references == ReferencePolicy::Keep) break;
    while (!entries_.empty() && is_excess(rule, entries_.first_id())) pop(1);
    break;
  }
  return trimmed;
}

bool Stream::is_excess(const TrimRule& rule, StreamId id) const {
  const size_t* const length = std::get_if<size_t>(&rule.threshold);
  return length != nullptr ? entries_.size() > *length : id < std::get<StreamId>(rule.threshold);
}

bool Stream::first_chunk_is_excess(const TrimRule& rule) {
  const size_t* const length = std::get_if<size_t>(&rule.threshold);
  return length != nullptr ? entries_.size() - entries_.first_chunk_size() >= *length
                           : entries_.first_chunk_is_below(std::get<StreamId>(rule.threshold));
}

void Stream::pop_front(size_t count, ReferencePolicy references) {
  if (references == ReferencePolicy::Delete && !groups_.empty()) {
    auto position = entries_.begin();
    for (size_t i = 0; i < count; ++i, ++position) drop_references(entries_.id_at(position));
  }
  entries_.pop_front(count);
}

// Steps over the entries that are pending, and stops where the slowest group has stopped.
Trimmed Stream::trim_unreferenced(const TrimRule& rule) {
  Trimmed trimmed;
  if (entries_.empty() || entries_.first_chunk_size() > rule.limit) return trimmed;
  StreamId read_by_all = StreamId::max();
  for (const auto& [name, group] : groups_) {
    read_by_all = std::min(read_by_all, group->last_delivered_id);
  }
  auto position = entries_.begin();
  while (position != entries_.end() && trimmed.count < rule.limit) {
    const StreamId id = entries_.id_at(position);
    if (id > read_by_all || !is_excess(rule, id)) break;
    if (is_referenced(id)) {
      ++position;
      continue;
    }
    entries_.erase(id);
    trimmed = {trimmed.count + 1, id};
    position = entries_.upper_bound(id);
  }
  return trimmed;
}

ConsumerGroup* Stream::find_group(std::string_view name) {
  const auto found = groups_.find(name);
  return found != groups_.end() ? found->second.get() : nullptr;
}

ConsumerGroup* Stream::add_group(std::string_view name) {
  if (groups_.contains(name)) return nullptr;
  return groups_.emplace(name, std::make_unique<ConsumerGroup>()).first->second.get();
}

bool Stream::remove_group(std::string_view name) {
  const auto found = groups_.find(name);
  if (found == groups_.end()) return false;
  arena_.trash.discard(std::move(groups_.extract(found).mapped()));
  return true;
}

bool Stream::is_referenced(StreamId id) const {
  for (const auto& [name, group] : groups_) {
    if (group->last_delivered_id < id || group->pending().find(id) != nullptr) return true;
  }
  return false;
}

bool Stream::drop_references(StreamId id) {
  bool was_pending = false;
  for (const auto& [name, group] : groups_) was_pending |= group->acknowledge(id);
  return was_pending;
}

// A group counts what it reads, which is right for as long as it cannot have missed an entry.
// Otherwise the count is known again only where entries_added_until() can tell: at either end.
void Stream::advance(ConsumerGroup& group, StreamId id) const {
  if (group.entries_read && *group.entries_read < INT64_MAX &&
      group.last_delivered_id >= entries_.first_id() &&
      !has_deletions_from(group.last_delivered_id)) {
    ++*group.entries_read;
  } else {
    group.entries_read = entries_added_until(id);
  }
  group.last_delivered_id = id;
}

std::optional<int64_t> Stream::lag(const ConsumerGroup& group) const {
  if (entries_.empty()) return 0;
  if (std::max(group.last_delivered_id, history_.max_deleted_id) < entries_.first_id()) {
    return entries_.size();
  }
  const auto read = group.entries_read && !has_deletions_from(group.last_delivered_id)
                        ? group.entries_read
                        : entries_added_until(group.last_delivered_id);
  if (!read) return std::nullopt;
  return history_.entries_added - *read;
}

bool Stream::has_deletions_from(StreamId id) const {
  return history_.max_deleted_id != StreamId::min() && history_.max_deleted_id >= id;
}

// Needs an entry to exist.
std::optional<int64_t> Stream::entries_added_until(StreamId id) const {
  if (id < history_.max_deleted_id) return std::nullopt;
  if (id == history_.last_id) return history_.entries_added;
  const StreamId first = entries_.first_id();
  if (id > first || history_.max_deleted_id >= first) return std::nullopt;
  return history_.entries_added - entries_.size() + (id == first ? 1 : 0);
}

size_t Stream::memory_bytes() const {
  size_t bytes = sizeof *this + entries_.memory_bytes();
  for (const auto& [name, group] : groups_) bytes += name.size() + group->memory_bytes();
  return bytes;
}

bool Stream::release_some() {
  if (groups_.empty()) return entries_.release_some();
  if (groups_.begin()->second->release_some()) groups_.erase(groups_.begin());
  return false;
}

}  // namespace mayfly
