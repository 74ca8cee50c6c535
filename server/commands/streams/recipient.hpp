// Giving entries to a consumer, for XREADGROUP, XCLAIM and XAUTOCLAIM.
//
// What these commands do depends on the clock, so none is its own effect. Each step is recorded as
// a command that states its result, in the forms that Redis sends to its replicas.
#pragma once

#include "server/commands/streams/streams.hpp"

namespace mayfly {

// One consumer of one group, for the length of a command.
class Recipient {
 public:
  // Creates the consumer if need be, and notes that it has been seen.
  Recipient(Call& call, const Key& key, ConsumerGroup& group, std::string_view group_name,
            std::string_view consumer_name);

  const Consumer& consumer() const { return consumer_; }

  // Makes an entry of the stream pending for this consumer, whoever had it before.
  void take(StreamId id, WallTime delivered_at, int64_t delivery_count);

  // Counts a further delivery of an entry that the consumer owns. That does not make it active.
  void repeat(const PendingEntry& pending);

  // Takes an ID whose entry is gone off the pending list.
  void discard(StreamId id);

  // Records that the group's last delivered ID has changed.
  void record_progress();

  // Reports the changes, if there were any.
  void commit();

 private:
  void set_pending(const PendingEntry& pending);

  Call& call_;
  Key key_;
  ConsumerGroup& group_;
  std::string_view group_name_;
  Consumer& consumer_;
  bool has_changes_ = false;
};

// A delivery count stops at its maximum, by which XNACK FATAL marks an entry.
inline int64_t one_more_delivery(int64_t count) {
  return count < INT64_MAX ? count + 1 : count;
}

}  // namespace mayfly
