// The commands that change who owns a pending entry: XCLAIM, XAUTOCLAIM and XNACK.
#include "server/commands/streams/recipient.hpp"

namespace mayfly {
namespace {

Key open_to_claim(Call& call) {
  return call.read_to_write(call.args[1], ValueType::Stream);
}

void reply_claimed(ReplyWriter& reply, std::span<const StreamEntry> claimed, bool just_ids) {
  reply.array(claimed.size());
  for (const StreamEntry& entry : claimed) {
    just_ids ? reply.bulk(StreamIdText(entry.id())) : reply_entry(reply, entry);
  }
}

struct ClaimOptions {
  ClaimOptions(Options options, WallTime now) : delivered_at(now) {
    const int64_t present = now.time_since_epoch().count();
    const auto set_time = [&](int64_t time) {
      const bool is_valid = time >= 0 && time <= present;
      delivered_at = is_valid ? WallTime(std::chrono::milliseconds(time)) : now;
    };
    while (!options.done()) {
      if (options.take("FORCE")) {
        force = true;
      } else if (options.take("JUSTID")) {
        just_ids = true;
      } else if (options.take("IDLE", 1)) {
        const auto idle = to_integer(options.next(), "ERR Invalid IDLE option argument for XCLAIM");
        set_time(present - std::max<int64_t>(idle, 0));
      } else if (options.take("TIME", 1)) {
        set_time(to_integer(options.next(), "ERR Invalid TIME option argument for XCLAIM"));
      } else if (options.take("RETRYCOUNT", 1)) {
        delivery_count =
            to_integer(options.next(), "ERR Invalid RETRYCOUNT option argument for XCLAIM");
      } else if (options.take("LASTID", 1)) {
        last_id = to_stream_id(options.next());
      } else {
        fail("ERR Unrecognized XCLAIM option '{}'", excerpt(options.next(), SIZE_MAX));
      }
    }
  }

  int64_t count_after(int64_t deliveries) const {
    if (delivery_count >= 0) return delivery_count;
    return just_ids ? deliveries : one_more_delivery(deliveries);
  }

  bool force = false;
  bool just_ids = false;
  WallTime delivered_at;
  int64_t delivery_count = -1;
  StreamId last_id;
};

void xclaim(Call& call) {
  constexpr size_t kFirstId = 5;
  const Key key = open_to_claim(call);
  ConsumerGroup& group = require_group(key, call.args[2]);
  const int64_t min_idle =
      to_integer(call.args[4], "ERR Invalid min-idle-time argument for XCLAIM");
  Scratch scratch;
  auto ids = scratch.list<StreamId>();
  for (const std::string_view word : call.args.subspan(kFirstId)) {
    const auto id = parse_stream_id(word);
    if (!id) break;
    ids.push_back(*id);
  }
  const ClaimOptions options(Options(call.args, kFirstId + ids.size()), call.now());

  Recipient recipient(call, key, group, call.args[2], call.args[3]);
  const bool advances = options.last_id > group.last_delivered_id;
  if (advances) group.last_delivered_id = options.last_id;
  auto claimed = scratch.list<StreamEntry>();
  for (const StreamId id : ids) {
    const PendingEntry* const pending = group.pending().find(id);
    if (pending == nullptr && !options.force) continue;
    const auto entry = key.box<Stream>().entries().find(id);
    if (!entry) {
      if (pending != nullptr) recipient.discard(id);
    } else if (pending == nullptr || is_claimable(*pending, call.now(), min_idle)) {
      const int64_t deliveries = pending != nullptr ? pending->delivery_count : 1;
      recipient.take(id, options.delivered_at, options.count_after(deliveries));
      claimed.push_back(*entry);
    }
  }
  if (advances && claimed.empty()) recipient.record_progress();
  recipient.commit();
  reply_claimed(call.reply, claimed, options.just_ids);
}

void xautoclaim(Call& call) {
  constexpr int64_t kMaxCount = INT64_MAX / sizeof(StreamId);
  constexpr size_t kAttemptsPerEntry = 10;
  const int64_t min_idle =
      to_integer(call.args[4], "ERR Invalid min-idle-time argument for XAUTOCLAIM");
  const StreamId start = to_interval_start(call.args[5]);
  size_t count = 100;
  bool just_ids = false;
  for (Options options(call.args, 6); !options.done();) {
    if (options.take("COUNT", 1)) {
      count = to_integer_between(options.next(), 1, kMaxCount, "ERR COUNT must be > 0");
    } else if (options.take("JUSTID")) {
      just_ids = true;
    } else {
      fail_syntax();
    }
  }
  const Key key = open_to_claim(call);
  ConsumerGroup& group = require_group(key, call.args[2]);

  Recipient recipient(call, key, group, call.args[2], call.args[3]);
  Scratch scratch;
  auto claimed = scratch.list<StreamEntry>();
  auto gone = scratch.list<StreamId>();
  EntryFinder finder(key.box<Stream>().entries());
  auto next = group.pending().lower_bound(start);
  for (size_t attempts = count * kAttemptsPerEntry;
       attempts > 0 && claimed.size() + gone.size() < count && next != group.pending().end();
       --attempts, ++next) {
    const auto entry = finder.find(next->id);
    if (!entry) {
      gone.push_back(next->id);
    } else if (is_claimable(*next, call.now(), min_idle)) {
      const int64_t deliveries = next->delivery_count;
      recipient.take(next->id, call.now(), just_ids ? deliveries : one_more_delivery(deliveries));
      claimed.push_back(*entry);
    }
  }
  const StreamId cursor = next != group.pending().end() ? next->id : StreamId::min();
  for (const StreamId id : gone) recipient.discard(id);
  recipient.commit();

  call.reply.array(3);
  call.reply.bulk(StreamIdText(cursor));
  reply_claimed(call.reply, claimed, just_ids);
  call.reply.array(gone.size());
  for (const StreamId id : gone) call.reply.bulk(StreamIdText(id));
}

struct NackOptions {
  enum class Mode { Silent, Fail, Fatal };

  explicit NackOptions(Options options) {
    if (options.take("SILENT")) {
      mode = Mode::Silent;
    } else if (options.take("FATAL")) {
      mode = Mode::Fatal;
    } else if (!options.take("FAIL")) {
      fail("ERR mode must be SILENT, FAIL, or FATAL");
    }
    while (!options.done()) {
      if (options.take("IDS", 1)) {
        ids = take_counted_ids(options, INT32_MAX, "ERR numids must be a positive integer",
                               "ERR number of IDs doesn't match numids");
      } else if (options.take("FORCE")) {
        force = true;
      } else if (options.take("RETRYCOUNT", 1)) {
        delivery_count = to_integer(options.next());
        if (*delivery_count < 0) fail("ERR Invalid RETRYCOUNT value, must be >= 0");
      } else {
        fail("ERR Unrecognized XNACK option '{}'", excerpt(options.next(), SIZE_MAX));
      }
    }
    if (ids.empty()) fail("ERR syntax error, expected IDS keyword");
    check_stream_ids(ids);
  }

  int64_t count_after(int64_t deliveries) const {
    if (delivery_count) return *delivery_count;
    if (mode == Mode::Fatal) return INT64_MAX;
    return mode == Mode::Silent ? std::max<int64_t>(deliveries - 1, 0) : deliveries;
  }

  Mode mode = Mode::Fail;
  Arguments ids;
  bool force = false;
  std::optional<int64_t> delivery_count;
};

void xnack(Call& call) {
  Key key = call.modify(call.args[1], ValueType::Stream);
  ConsumerGroup& group = require_group(key, call.args[2]);
  const NackOptions options(Options(call.args, 3));

  size_t released = 0;
  for (const std::string_view text : options.ids) {
    const StreamId id = to_stream_id(text);
    const PendingEntry* const pending = group.pending().find(id);
    if (pending == nullptr && !(options.force && key.box<Stream>().entries().find(id))) continue;
    const int64_t deliveries = pending != nullptr ? pending->delivery_count : 0;
    group.set_pending({.id = id, .delivery_count = options.count_after(deliveries)});
    ++released;
  }
  if (released > 0) key.commit(kUnannounced);
  call.reply.integer(released);
}

}  // namespace

void add_stream_claim_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::Stream, {
    {.name = "xclaim", .arity = -6, .flags = kWrite | kFast, .keys = {key_at(1, kRW | kUpdate)},
     .tips = kVaryingOutput, .since = "5.0.0",
     .syntax = "key group consumer min-idle-time id... [IDLE ms:integer] "
               "[TIME unix-time-milliseconds:unix-time] [RETRYCOUNT count:integer] [FORCE] "
               "[JUSTID] [LASTID lastid]",
     .summary = "Gives a consumer the named pending entries, if they have waited long enough.",
     .handler = xclaim},
    {.name = "xautoclaim", .arity = -6, .flags = kWrite | kFast,
     .keys = {key_at(1, kRW | kDelete)}, .tips = kVaryingOutput, .since = "6.2.0",
     .syntax = "key group consumer min-idle-time start [COUNT count:integer] [JUSTID]",
     .summary = "Scans the pending list, and gives a consumer what has waited long enough.",
     .handler = xautoclaim},
    {.name = "xnack", .arity = -7, .flags = kWrite | kFast, .keys = {key_at(1, kRW | kUpdate)},
     .since = "8.8.0",
     .syntax = "key group <SILENT | FAIL | FATAL> IDS (numids:integer id...) "
               "[RETRYCOUNT count:integer] [FORCE]",
     .summary = "Hands pending entries back, so that any consumer may claim them at once.",
     .handler = xnack},
  });
  // clang-format on
}

}  // namespace mayfly
