// XPENDING and XINFO.
#include "server/commands/streams/streams.hpp"
#include "server/dispatch/usage.hpp"

namespace mayfly {
namespace {

int64_t unix_milliseconds(WallTime time) {
  return time.time_since_epoch().count();
}

std::string_view owner_name(const PendingEntry& pending) {
  return pending.owner != nullptr ? pending.owner->name() : "";
}

void reply_pending_summary(ReplyWriter& reply, const ConsumerGroup& group) {
  const auto& pending = group.pending();
  reply.array(4);
  reply.integer(pending.size());
  if (pending.empty()) {
    reply.null();
    reply.null();
    return reply.null_array();
  }
  reply.bulks(StreamIdText(pending.begin()->id), StreamIdText(pending.back().id));
  reply.array(std::ranges::count_if(
      group.consumers(), [](const auto& named) { return !named.second.pending().empty(); }));
  for (const auto& [name, consumer] : group.consumers()) {
    if (consumer.pending().empty()) continue;
    reply.array(2);
    reply.bulks(name, IntegerText(static_cast<int64_t>(consumer.pending().size())));
  }
}

struct PendingQuery {
  explicit PendingQuery(Arguments arguments) {
    if (arguments.size() < 3 || arguments.size() > 6) fail_syntax();
    if (is_keyword(arguments[0], "IDLE")) {
      min_idle = to_integer(arguments[1]);
      arguments = arguments.subspan(2);
      if (arguments.size() < 3) fail_syntax();
    }
    limit = std::max<int64_t>(to_integer(arguments[2]), 0);
    first = to_interval_start(arguments[0]);
    last = to_interval_end(arguments[1]);
    if (arguments.size() > 3) consumer = arguments[3];
  }

  int64_t min_idle = 0;
  size_t limit = 0;
  StreamId first;
  StreamId last;
  std::optional<std::string_view> consumer;
};

void reply_pending_entries(Call& call, ConsumerGroup& group, const PendingQuery& query) {
  Scratch scratch;
  auto found = scratch.list<const PendingEntry*>();
  const auto collect = [&](const auto& index, auto pending_of) {
    for (auto next = index.lower_bound(query.first);
         next != index.end() && next->id <= query.last && found.size() < query.limit; ++next) {
      const PendingEntry* const pending = pending_of(*next);
      if (is_claimable(*pending, call.now(), query.min_idle)) found.push_back(pending);
    }
  };
  if (!query.consumer) {
    collect(group.pending(), [](const PendingEntry& pending) { return &pending; });
  } else if (const Consumer* const consumer = group.find_consumer(*query.consumer)) {
    collect(consumer->pending(),
            [&](Consumer::Owned owned) { return group.pending().find(owned.id); });
  }

  call.reply.array(found.size());
  for (const PendingEntry* pending : found) {
    call.reply.array(4);
    call.reply.bulks(StreamIdText(pending->id), owner_name(*pending));
    call.reply.integer(pending->owner ? milliseconds_since(pending->delivered_at, call.now()) : -1);
    call.reply.integer(pending->delivery_count);
  }
}

void xpending(Call& call) {
  std::optional<PendingQuery> query;
  if (call.args.size() > 3) query.emplace(call.args.subspan(3));
  ConsumerGroup& group = require_group(call.read(call.args[1], ValueType::Stream), call.args[2]);
  query ? reply_pending_entries(call, group, *query) : reply_pending_summary(call.reply, group);
}

Key open_to_describe(Call& call) {
  const Key key = call.read(call.args[2], ValueType::Stream);
  if (!key) fail("ERR no such key");
  return key;
}

void consumers(Call& call) {
  const ConsumerGroup& group = require_group_in_stream(open_to_describe(call), call.args[3]);
  ReplyWriter& reply = call.reply;
  reply.array(group.consumers().size());
  for (const auto& [name, consumer] : group.consumers()) {
    reply.map(4);
    reply.bulks("name", name);
    reply.field("pending", consumer.pending().size());
    reply.field("idle", milliseconds_since(consumer.seen_at, call.now()));
    reply.field("inactive",
                consumer.active_at ? milliseconds_since(*consumer.active_at, call.now()) : -1);
  }
}

// Three entries of a map.
void reply_progress(ReplyWriter& reply, const Stream& stream, const ConsumerGroup& group) {
  const auto field_if_known = [&](std::string_view name, std::optional<int64_t> value) {
    reply.bulk(name);
    value ? reply.integer(*value) : reply.null();
  };
  reply.bulks("last-delivered-id", StreamIdText(group.last_delivered_id));
  field_if_known("entries-read", group.entries_read);
  field_if_known("lag", stream.lag(group));
}

void groups(Call& call) {
  const Stream& stream = *stream_of(open_to_describe(call));
  ReplyWriter& reply = call.reply;
  reply.array(stream.groups().size());
  for (const auto& [name, group] : stream.groups()) {
    reply.map(6);
    reply.bulks("name", name);
    reply.field("consumers", group->consumers().size());
    reply.field("pending", group->pending().size());
    reply_progress(reply, stream, *group);
  }
}

// An entry of a map: the first `limit` pending entries that `index` names.
void reply_pending_list(ReplyWriter& reply, const ConsumerGroup& group, const auto& index,
                        size_t limit, bool with_owners) {
  size_t left = std::min(index.size(), limit);
  reply.bulk("pending");
  reply.array(left);
  for (auto next = index.begin(); left > 0; --left, ++next) {
    const PendingEntry& pending = *group.pending().find(next->id);
    reply.array(with_owners ? 4 : 3);
    reply.bulk(StreamIdText(pending.id));
    if (with_owners) reply.bulk(owner_name(pending));
    reply.integer(unix_milliseconds(pending.delivered_at));
    reply.integer(pending.delivery_count);
  }
}

void reply_groups_in_full(ReplyWriter& reply, const Stream& stream, size_t limit) {
  reply.array(stream.groups().size());
  for (const auto& [group_name, group] : stream.groups()) {
    reply.map(8);
    reply.bulks("name", group_name);
    reply_progress(reply, stream, *group);
    reply.field("pel-count", group->pending().size());
    reply.field("nacked-count", group->unowned_count());
    reply_pending_list(reply, *group, group->pending(), limit, true);
    reply.bulk("consumers");
    reply.array(group->consumers().size());
    for (const auto& [name, consumer] : group->consumers()) {
      reply.map(5);
      reply.bulks("name", name);
      reply.field("seen-time", unix_milliseconds(consumer.seen_at));
      reply.field("active-time", consumer.active_at ? unix_milliseconds(*consumer.active_at) : -1);
      reply.field("pel-count", consumer.pending().size());
      reply_pending_list(reply, *group, consumer.pending(), limit, false);
    }
  }
}

// Starts a map, to which the caller adds `extra` entries. Chunks stand in for Redis's radix tree,
// and the figures on idempotent producers are those of a stream that has had none.
void reply_overview(ReplyWriter& reply, const Stream& stream, size_t extra) {
  const StreamEntries& entries = stream.entries();
  reply.map(13 + extra);
  reply.field("length", entries.size());
  reply.field("radix-tree-keys", entries.chunk_count());
  reply.field("radix-tree-nodes", entries.chunk_count() + 1);
  reply.bulks("last-generated-id", StreamIdText(stream.history().last_id));
  reply.bulks("max-deleted-entry-id", StreamIdText(stream.history().max_deleted_id));
  reply.field("entries-added", stream.history().entries_added);
  reply.bulks("recorded-first-entry-id", StreamIdText(entries.first_id()));
  for (const std::string_view name : {"idmp-duration", "idmp-maxsize"}) reply.field(name, 100);
  for (const std::string_view name :
       {"pids-tracked", "iids-tracked", "iids-added", "iids-duplicates"}) {
    reply.field(name, 0);
  }
}

// How many items each list of XINFO STREAM FULL shows.
size_t to_full_limit(const Call& call) {
  constexpr size_t kDefault = 10;
  Options options(call.args, 3);
  const bool is_full = options.take("FULL");
  if (is_full && options.done()) return kDefault;
  if (!is_full || options.rest().size() != 2 || !options.take("COUNT")) {
    fail_subcommand("XINFO", call.args[1]);
  }
  const int64_t count = to_integer(options.next());
  if (count < 0) return kDefault;
  return count > 0 ? count : SIZE_MAX;
}

void describe_stream(Call& call) {
  const Stream& stream = *stream_of(open_to_describe(call));
  const StreamEntries& entries = stream.entries();
  ReplyWriter& reply = call.reply;
  if (call.args.size() > 3) {
    const size_t limit = to_full_limit(call);
    reply_overview(reply, stream, 2);
    reply.bulk("entries");
    reply_entries(reply, EntryRun(entries, entries.begin(), limit));
    reply.bulk("groups");
    return reply_groups_in_full(reply, stream, limit);
  }
  reply_overview(reply, stream, 3);
  reply.field("groups", stream.groups().size());
  reply.bulk("first-entry");
  entries.empty() ? reply.null() : reply_entry(reply, entries.at(entries.begin()));
  reply.bulk("last-entry");
  entries.empty() ? reply.null() : reply_entry(reply, entries.at(--entries.end()));
}

}  // namespace

void add_stream_info_commands(CommandTable& table) {
  constexpr KeySpec kSubject = key_at(2, kRO | kAccess);
  // clang-format off
  table.add(Group::Stream, {
    {.name = "xpending", .arity = -3, .flags = kReadOnly, .keys = {key_at(1, kRO | kAccess)},
     .tips = kVaryingOutput, .since = "5.0.0",
     .syntax = "key group [([IDLE min-idle-time:integer] start end count:integer [consumer])]",
     .summary = "Sums up or lists the entries that a group has not acknowledged.",
     .handler = xpending},
    {.name = "xinfo", .arity = -2, .since = "5.0.0", .summary = "Looks at a stream."},
    {.name = "xinfo|stream", .arity = -3, .flags = kReadOnly | kBrief, .keys = {kSubject},
     .since = "5.0.0", .syntax = "key [(FULL [COUNT count:integer])]",
     .summary = "Describes a stream, and with FULL its entries and groups too.",
     .handler = describe_stream},
    {.name = "xinfo|groups", .arity = 3, .flags = kReadOnly | kBrief, .keys = {kSubject},
     .since = "5.0.0", .syntax = "key", .summary = "Describes each group of a stream.",
     .handler = groups},
    {.name = "xinfo|consumers", .arity = 4, .flags = kReadOnly | kBrief, .keys = {kSubject},
     .tips = kVaryingOutput, .since = "5.0.0", .syntax = "key group",
     .summary = "Describes each consumer of a group.", .handler = consumers},
    help_row("xinfo|help", "5.0.0"),
  });
  // clang-format on
}

}  // namespace mayfly
