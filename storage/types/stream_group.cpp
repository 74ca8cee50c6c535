#include "storage/types/stream_group.hpp"

namespace mayfly {
namespace {

constexpr size_t kConsumersPerStep = 8;

}  // namespace

ConsumerGroup::ConsumerGroup(const ConsumerGroup& other)
    : last_delivered_id(other.last_delivered_id),
      entries_read(other.entries_read),
      consumers_(other.consumers_),
      pending_(other.pending_),
      waiting_(other.waiting_),
      unowned_count_(other.unowned_count_),
      name_bytes_(other.name_bytes_),
      next_ticket_(other.next_ticket_) {
  for (auto& [name, consumer] : consumers_) {
    consumer.name_ = name;
    for (const auto [id] : consumer.pending_) pending_.find(id)->owner = &consumer;
  }
}

Consumer* ConsumerGroup::find_consumer(std::string_view name) {
  const auto found = consumers_.find(name);
  return found != consumers_.end() ? &found->second : nullptr;
}

Consumer& ConsumerGroup::add_consumer(std::string_view name, WallTime now) {
  auto& [stored_name, consumer] = *consumers_.try_emplace(std::string(name)).first;
  consumer.name_ = stored_name;
  consumer.seen_at = now;
  name_bytes_ += name.size();
  return consumer;
}

void ConsumerGroup::remove_consumer(Consumer& consumer) {
  while (!consumer.pending_.empty()) acknowledge(consumer.pending_.back().id);
  name_bytes_ -= consumer.name_.size();
  consumers_.erase(consumers_.find(consumer.name_));
}

void ConsumerGroup::set_pending(const PendingEntry& entry) {
  const Pending pending{entry, next_ticket_++};
  if (Pending* const old = pending_.find(entry.id)) {
    unlink(*old);
    *old = pending;
  } else {
    pending_.insert(pending);
  }
  link(pending);
}

bool ConsumerGroup::acknowledge(StreamId id) {
  const Pending* const pending = pending_.find(id);
  if (pending == nullptr) return false;
  unlink(*pending);
  pending_.erase(id);
  return true;
}

void ConsumerGroup::link(const Pending& pending) {
  waiting_.insert({pending.turn(), pending.id});
  if (pending.owner != nullptr) return pending.owner->pending_.insert({pending.id});
  ++unowned_count_;
}

void ConsumerGroup::unlink(const Pending& pending) {
  waiting_.erase(pending.turn());
  if (pending.owner != nullptr) return pending.owner->pending_.erase(pending.id);
  --unowned_count_;
}

// Leaves out the spare room in the indexes' blocks.
size_t ConsumerGroup::memory_bytes() const {
  return sizeof *this + consumers_.size() * sizeof(Consumers::value_type) + name_bytes_ +
         pending_.size() * (sizeof(Pending) + sizeof(Waiting) + sizeof(Consumer::Owned));
}

bool ConsumerGroup::release_some() {
  if (!pending_.release_some() || !waiting_.release_some()) return false;
  for (size_t step = 0; step < kConsumersPerStep && !consumers_.empty(); ++step) {
    if (!consumers_.begin()->second.pending_.release_some()) return false;
    consumers_.erase(consumers_.begin());
  }
  return consumers_.empty();
}

}  // namespace mayfly
