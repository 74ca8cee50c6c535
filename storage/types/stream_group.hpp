// A consumer group: how far it has read, and the entries that it has been given but has not yet
// acknowledged. These are indexed three ways: by ID, by owner, and by how long they have waited.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "expire/clock.hpp"
#include "storage/box.hpp"
#include "storage/types/stream_id.hpp"
#include "storage/types/stream_index.hpp"

namespace mayfly {

// It stays at one address until it is removed from its group.
class Consumer {
 public:
  struct Owned {
    StreamId id;

    StreamId key() const { return id; }
  };

  std::string_view name() const { return name_; }
  const StreamIndex<Owned>& pending() const { return pending_; }

  WallTime seen_at;                   // When it last asked for entries,
  std::optional<WallTime> active_at;  // and when it last came to own one.

 private:
  friend class ConsumerGroup;

  std::string_view name_;
  StreamIndex<Owned> pending_;
};

// It may outlive the stream's entry of the same ID.
struct PendingEntry {
  StreamId id;
  Consumer* owner = nullptr;  // Null once it has been handed back, which also resets the time.
  WallTime delivered_at;
  int64_t delivery_count = 0;

  StreamId key() const { return id; }
};

class ConsumerGroup final : public Disposable {
 public:
  // Orders pending entries by waiting time: those without an owner first, and ties as they arose.
  struct Turn {
    int64_t time;
    uint64_t ticket;

    auto operator<=>(const Turn&) const = default;
  };
  struct Pending : PendingEntry {
    uint64_t ticket;

    Turn turn() const { return {owner ? delivered_at.time_since_epoch().count() : -1, ticket}; }
  };
  struct Waiting {
    Turn turn;
    StreamId id;

    Turn key() const { return turn; }
  };
  using Consumers = std::map<std::string, Consumer, std::less<>>;

  ConsumerGroup() = default;
  ConsumerGroup(const ConsumerGroup& other);
  ConsumerGroup& operator=(const ConsumerGroup&) = delete;

  const Consumers& consumers() const { return consumers_; }
  Consumer* find_consumer(std::string_view name);

  // Needs a name that is new.
  Consumer& add_consumer(std::string_view name, WallTime now);

  // Its pending entries go with it.
  void remove_consumer(Consumer& consumer);

  const StreamIndex<Pending>& pending() const { return pending_; }
  const StreamIndex<Waiting>& longest_waiting() const { return waiting_; }
  size_t unowned_count() const { return unowned_count_; }

  // Adds a pending entry, or replaces the one with its ID, which leaves pending()'s iterators
  // valid.
  void set_pending(const PendingEntry& entry);

  // False if the ID was not pending.
  bool acknowledge(StreamId id);

  // As in Box.
  size_t memory_bytes() const;
  bool release_some() override;

  StreamId last_delivered_id;

  // How many entries had ever been added when that one was, if this is known.
  std::optional<int64_t> entries_read;

 private:
  void link(const Pending& pending);
  void unlink(const Pending& pending);

  Consumers consumers_;
  StreamIndex<Pending> pending_;
  StreamIndex<Waiting> waiting_;
  size_t unowned_count_ = 0;
  size_t name_bytes_ = 0;
  uint64_t next_ticket_ = 0;
};

}  // namespace mayfly
