// XLEN, XRANGE and XREVRANGE.
#include "server/commands/streams/streams.hpp"

namespace mayfly {
namespace {

void xlen(Call& call) {
  const Stream* const stream = stream_of(call.read(call.args[1], ValueType::Stream));
  call.reply.integer(stream != nullptr ? stream->entries().size() : 0);
}

void reply_backwards(ReplyWriter& reply, const StreamEntries& entries, StreamId first,
                     StreamId last, size_t limit) {
  const auto begin = entries.begin();
  auto end = entries.upper_bound(last);
  size_t count = 0;
  for (auto position = end; count < limit && position != begin; ++count) {
    if (entries.id_at(--position) < first) break;
  }
  reply.array(count);
  for (; count > 0; --count) reply_entry(reply, entries.at(--end));
}

template <bool kBackwards>
void xrange(Call& call) {
  const StreamId first = to_interval_start(call.args[kBackwards ? 3 : 2]);
  const StreamId last = to_interval_end(call.args[kBackwards ? 2 : 3]);
  int64_t limit = INT64_MAX;
  for (Options options(call.args, 4); !options.done();) {
    if (!options.take("COUNT", 1)) fail_syntax();
    limit = to_integer(options.next());
  }

  const Stream* const stream = stream_of(call.read(call.args[1], ValueType::Stream));
  if (stream == nullptr) return call.reply.array(0);
  if (limit <= 0) return call.reply.null_array();
  const StreamEntries& entries = stream->entries();
  if (kBackwards) return reply_backwards(call.reply, entries, first, last, limit);
  reply_entries(call.reply, EntryRun(entries, entries.lower_bound(first), limit, last));
}

}  // namespace

void add_stream_range_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::Stream, {
    {.name = "xlen", .arity = 2, .flags = kReadOnly | kFast, .keys = {key_at(1, kRO)},
     .since = "5.0.0", .syntax = "key", .summary = "Counts a stream's entries.", .handler = xlen},
    {.name = "xrange", .arity = -4, .flags = kReadOnly | kBrief, .keys = {key_at(1, kRO | kAccess)},
     .since = "5.0.0", .syntax = "key start end [COUNT count:integer]",
     .summary = "Gives the entries between two IDs, oldest first.", .handler = xrange<false>},
    {.name = "xrevrange", .arity = -4, .flags = kReadOnly | kBrief,
     .keys = {key_at(1, kRO | kAccess)}, .since = "5.0.0",
     .syntax = "key end start [COUNT count:integer]",
     .summary = "Gives the entries between two IDs, newest first.", .handler = xrange<true>},
  });
  // clang-format on
}

}  // namespace mayfly
