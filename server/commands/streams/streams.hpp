// What the stream commands share.
#pragma once

#include <vector>

#include "server/commands/arguments.hpp"
#include "server/commands/scratch.hpp"
#include "server/commands/streams/ids.hpp"
#include "server/dispatch/call.hpp"
#include "server/dispatch/command_table.hpp"
#include "storage/types/stream.hpp"

namespace mayfly {

// Each of these lives in the file of its name.
void add_stream_append_commands(CommandTable& table);
void add_stream_claim_commands(CommandTable& table);
void add_stream_delete_commands(CommandTable& table);
void add_stream_group_commands(CommandTable& table);
void add_stream_info_commands(CommandTable& table);
void add_stream_range_commands(CommandTable& table);
void add_stream_read_commands(CommandTable& table);

// Null for a missing key.
inline Stream* stream_of(const Key& key) {
  return key ? &key.box<Stream>() : nullptr;
}

// Null for a missing key, too.
inline ConsumerGroup* group_of(const Key& key, std::string_view name) {
  return key ? key.box<Stream>().find_group(name) : nullptr;
}

// Gives a missing key an empty stream. The caller commits.
Stream& ensure_stream(Key& key);

// These fail with NOGROUP. The second is for subcommands, which have seen that the key exists.
ConsumerGroup& require_group(const Key& key, std::string_view name, std::string_view context = "");
ConsumerGroup& require_group_in_stream(const Key& key, std::string_view name);

// Takes KEEPREF, DELREF or ACKED, unless `policy` is already set.
bool take_reference_policy(Options& options, std::optional<ReferencePolicy>& policy);

// Takes what follows IDS: a count, and that many words.
Arguments take_counted_ids(Options& options, int64_t max_count, std::string_view bad_count,
                           std::string_view too_few);

// Zero if the clock has been set back since.
inline int64_t milliseconds_since(WallTime then, WallTime now) {
  return std::max<int64_t>((now - then).count(), 0);
}

// Whether an entry has no owner, or has waited for it long enough.
inline bool is_claimable(const PendingEntry& pending, WallTime now, int64_t min_idle_milliseconds) {
  return pending.owner == nullptr ||
         milliseconds_since(pending.delivered_at, now) >= min_idle_milliseconds;
}

// Consecutive entries of a stream. Replies state their length first, so these are counted first.
struct EntryRun {
  // Up to `limit` entries, from `first` on and no further than the ID `last`.
  EntryRun(const StreamEntries& all, StreamEntries::Position first, size_t limit,
           StreamId last = StreamId::max());

  template <class Visit>
  void for_each(Visit visit) const {
    auto position = start;
    for (size_t i = 0; i < size; ++i, ++position) visit(entries.at(position));
  }

  const StreamEntries& entries;
  StreamEntries::Position start;
  size_t size = 0;
};

// An array of the ID and the fields. The caller adds `extra` further elements.
void reply_entry(ReplyWriter& reply, const StreamEntry& entry, size_t extra = 0);
void reply_entries(ReplyWriter& reply, const EntryRun& run);

}  // namespace mayfly
