#include "server/commands/streams/streams.hpp"

namespace mayfly {

Stream& ensure_stream(Key& key) {
  if (!key) key.set_box(ValueType::Stream, std::make_unique<Stream>(key.arena()));
  return key.box<Stream>();
}

ConsumerGroup& require_group(const Key& key, std::string_view name, std::string_view context) {
  ConsumerGroup* const group = group_of(key, name);
  if (group == nullptr) {
    fail("NOGROUP No such key '{}' or consumer group '{}'{}", excerpt(key.name(), SIZE_MAX),
         excerpt(name, SIZE_MAX), context);
  }
  return *group;
}

ConsumerGroup& require_group_in_stream(const Key& key, std::string_view name) {
  ConsumerGroup* const group = group_of(key, name);
  if (group == nullptr) {
    fail("NOGROUP No such consumer group '{}' for key name '{}'", excerpt(name, SIZE_MAX),
         excerpt(key.name(), SIZE_MAX));
  }
  return *group;
}

bool take_reference_policy(Options& options, std::optional<ReferencePolicy>& policy) {
  if (policy) return false;
  if (options.take("KEEPREF")) {
    policy = ReferencePolicy::Keep;
  } else if (options.take("DELREF")) {
    policy = ReferencePolicy::Delete;
  } else if (options.take("ACKED")) {
    policy = ReferencePolicy::Respect;
  }
  return policy.has_value();
}

Arguments take_counted_ids(Options& options, int64_t max_count, std::string_view bad_count,
                           std::string_view too_few) {
  const auto count =
      static_cast<size_t>(to_integer_between(options.next(), 1, max_count, bad_count));
  if (count > options.rest().size()) fail("{}", too_few);
  return options.next(count);
}

EntryRun::EntryRun(const StreamEntries& all, StreamEntries::Position first, size_t limit,
                   StreamId last)
    : entries(all), start(first) {
  if (last >= all.last_id() && first == all.begin()) {
    size = std::min(limit, all.size());
    return;
  }
  for (const auto end = all.end(); size < limit && first != end && all.id_at(first) <= last;
       ++first) {
    ++size;
  }
}

void reply_entry(ReplyWriter& reply, const StreamEntry& entry, size_t extra) {
  reply.array(2 + extra);
  reply.bulk(StreamIdText(entry.id()));
  reply.array(2 * entry.field_count());
  entry.for_each_field(
      [&](std::string_view name, std::string_view value) { reply.bulks(name, value); });
}

void reply_entries(ReplyWriter& reply, const EntryRun& run) {
  reply.array(run.size);
  run.for_each([&](const StreamEntry& entry) { reply_entry(reply, entry); });
}

void add_stream_commands(CommandTable& table) {
  add_stream_append_commands(table);
  add_stream_range_commands(table);
  add_stream_read_commands(table);
  add_stream_delete_commands(table);
  add_stream_group_commands(table);
  add_stream_claim_commands(table);
  add_stream_info_commands(table);
}

}  // namespace mayfly
