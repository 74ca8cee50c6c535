// XREAD and XREADGROUP.
//
// The reply names only the streams that have something, and says first how many those are. So both
// commands work out a batch for each stream, and then write them all. Reading never changes a
// stream's entries, so a batch holds views of them.
#include "server/commands/streams/recipient.hpp"
#include "server/commands/timeouts.hpp"

namespace mayfly {
namespace {

// A consumer that has longer to wait for a claim looks again after this.
constexpr std::chrono::milliseconds kLongestNap = std::chrono::hours(1);

struct ReadRequest {
  ReadRequest(const Call& call, bool is_for_group) {
    const auto require_group_form = [&](std::string_view option) {
      if (is_for_group) return;
      fail("ERR The {} option is only supported by XREADGROUP. You called XREAD instead.", option);
    };
    Options options(call.args, 1);
    bool has_group = false;
    while (!options.take("STREAMS", 1)) {
      if (options.take("COUNT", 1)) {
        const int64_t count = to_integer(options.next());
        limit = count > 0 ? count : SIZE_MAX;
      } else if (options.take("BLOCK", 1)) {
        timeout = to_timeout_in_milliseconds(call, options.next());
        may_block = true;
      } else if (options.take("GROUP", 2)) {
        require_group_form("GROUP");
        group = options.next();
        consumer = options.next();
        has_group = true;
      } else if (options.take("NOACK")) {
        require_group_form("NOACK");
        needs_acknowledgement = false;
      } else if (options.take("CLAIM", 1)) {
        require_group_form("CLAIM");
        min_idle =
            to_integer(options.next(), "ERR min-idle-time is not an integer or out of range");
        if (*min_idle < 0) fail("ERR min-idle-time must be a positive integer");
      } else {
        fail_syntax();
      }
    }
    const Arguments streams = options.rest();
    if (streams.size() % 2 != 0) {
      fail("ERR Unbalanced '{}' list of streams: for each stream key an {} must be specified.",
           call.command.name, is_for_group ? "ID or '>'" : "ID, '+', or '$'");
    }
    if (is_for_group && !has_group) fail("ERR Missing GROUP option for XREADGROUP");
    keys = streams.first(streams.size() / 2);
    ids = streams.last(streams.size() / 2);
  }

  Arguments keys;
  Arguments ids;
  size_t limit = SIZE_MAX;  // For each stream.
  bool may_block = false;
  std::optional<Duration> timeout;
  std::string_view group;
  std::string_view consumer;
  bool needs_acknowledgement = true;
  std::optional<int64_t> min_idle;  // With CLAIM, in milliseconds.
};

// An entry that was already pending, as it stood before this delivery.
struct Redelivery {
  PendingEntry pending;
  std::optional<StreamEntry> entry;
};

struct Batch {
  std::string_view key;
  std::pmr::vector<Redelivery> old_entries;
  EntryRun new_entries;
  bool shows_history = false;  // Each entry comes with its idle time and its delivery count.
};

void reply_batch(Call& call, const Batch& batch) {
  ReplyWriter& reply = call.reply;
  const auto reply_delivery = [&](const StreamEntry& entry, WallTime last_time, int64_t count) {
    reply_entry(reply, entry, batch.shows_history ? 2 : 0);
    if (!batch.shows_history) return;
    reply.integer(milliseconds_since(last_time, call.now()));
    reply.integer(count);
  };
  reply.array(batch.old_entries.size() + batch.new_entries.size);
  for (const auto& [pending, entry] : batch.old_entries) {
    if (entry) {
      reply_delivery(*entry, pending.delivered_at, pending.delivery_count);
    } else {
      reply.array(2);
      reply.bulk(StreamIdText(pending.id));
      reply.null_array();
    }
  }
  batch.new_entries.for_each(
      [&](const StreamEntry& entry) { reply_delivery(entry, call.now(), 0); });
}

void reply_batches(Call& call, std::span<const Batch> batches) {
  ReplyWriter& reply = call.reply;
  if (batches.empty()) return reply.null_array();
  reply.is_resp3() ? reply.map(batches.size()) : reply.array(batches.size());
  for (const Batch& batch : batches) {
    if (!reply.is_resp3()) reply.array(2);
    reply.bulk(batch.key);
    reply_batch(call, batch);
  }
}

// The ID after which XREAD reads.
StreamId to_read_start(std::string_view text, const Stream* stream) {
  if (text == ">") {
    fail(
        "ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> "
        "<consumer> option.");
  }
  if (text != "$" && text != "+") return to_stream_id(text);
  if (stream == nullptr) return StreamId::min();
  if (text == "$") return stream->history().last_id;
  return stream->entries().last_id().predecessor().value_or(StreamId::min());
}

// Waits with each "$" replaced by the ID that it stands for now.
void wait_for_entries(Call& call, const ReadRequest& request, Scratch& scratch) {
  auto words = scratch.list<std::string_view>();
  words.assign_range(call.args);
  auto settled = scratch.list<StreamIdText>();
  settled.reserve(request.ids.size());
  const std::span ids = std::span(words).last(request.ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] != "$") continue;
    const Stream* const stream = stream_of(call.database.peek(request.keys[i]));
    ids[i] = settled.emplace_back(to_read_start(ids[i], stream));
  }
  call.block({.keys = request.keys,
              .type = ValueType::Stream,
              .timeout = request.timeout,
              .request = words});
}

void xread(Call& call) {
  const ReadRequest request(call, false);
  Scratch scratch;
  auto batches = scratch.list<Batch>();
  for (size_t i = 0; i < request.keys.size(); ++i) {
    const Stream* const stream = stream_of(call.read(request.keys[i], ValueType::Stream));
    const StreamId after = to_read_start(request.ids[i], stream);
    if (stream == nullptr || stream->entries().last_id() <= after) continue;
    const StreamEntries& entries = stream->entries();
    batches.push_back({request.keys[i], scratch.list<Redelivery>(),
                       EntryRun(entries, entries.upper_bound(after), request.limit)});
  }
  if (batches.empty() && request.may_block) return wait_for_entries(call, request, scratch);
  reply_batches(call, batches);
}

// One stream of an XREADGROUP.
class GroupSource {
 public:
  GroupSource(Call& call, const ReadRequest& request, size_t index)
      : call_(call),
        request_(request),
        key_(call.read_to_write(request.keys[index], ValueType::Stream)),
        group_(require_group(key_, request.group, " in XREADGROUP with GROUP option")),
        stream_(key_.box<Stream>()),
        history_start_(to_history_start(request.ids[index])) {}

  // A consumer's history is a batch even if it is empty.
  std::optional<Batch> read(Scratch& scratch) {
    Recipient recipient(call_, key_, group_, request_.group, request_.consumer);
    auto old_entries =
        history_start_ ? repeat_history(recipient, scratch) : claim(recipient, scratch);
    const EntryRun new_entries =
        deliver_new(recipient, history_start_ ? 0 : request_.limit - old_entries.size());
    recipient.commit();
    if (!history_start_ && old_entries.empty() && new_entries.size == 0) return std::nullopt;
    return Batch{key_.name(), std::move(old_entries), new_entries,
                 !history_start_ && request_.min_idle};
  }

  // After a read that found nothing: how long until a pending entry can be claimed, if any will.
  std::optional<Duration> time_to_next_claim() const { return time_to_next_claim_; }

 private:
  // Nothing for ">", which asks for new entries. To Redis the highest ID means the same.
  static std::optional<StreamId> to_history_start(std::string_view text) {
    if (text == ">") return std::nullopt;
    if (text == "$" || text == "+") {
      fail(
          "ERR The {0} ID is meaningless in the context of XREADGROUP: you want to read the "
          "history of this consumer by specifying a proper ID, or use the > ID to get new "
          "messages. The {0} ID would just return an empty result set.",
          text);
    }
    return to_stream_id(text).successor();
  }

  std::pmr::vector<Redelivery> repeat_history(Recipient& recipient, Scratch& scratch) {
    auto history = scratch.list<Redelivery>();
    EntryFinder finder(stream_.entries());
    const auto& owned = recipient.consumer().pending();
    for (auto next = owned.lower_bound(*history_start_);
         next != owned.end() && history.size() < request_.limit; ++next) {
      history.push_back({*group_.pending().find(next->id), finder.find(next->id)});
    }
    for (const auto& [pending, entry] : history) {
      if (entry) recipient.repeat(pending);
    }
    return history;
  }

  std::pmr::vector<Redelivery> claim(Recipient& recipient, Scratch& scratch) {
    auto claimed = scratch.list<Redelivery>();
    if (!request_.min_idle) return claimed;
    EntryFinder finder(stream_.entries());
    for (const ConsumerGroup::Waiting& waiting : group_.longest_waiting()) {
      const PendingEntry& pending = *group_.pending().find(waiting.id);
      const std::chrono::milliseconds left(*request_.min_idle -
                                           milliseconds_since(pending.delivered_at, call_.now()));
      if (left.count() > 0) time_to_next_claim_ = std::min(left, kLongestNap);
      if (left.count() > 0 || claimed.size() == request_.limit) break;
      if (const auto entry = finder.find(waiting.id)) claimed.push_back({pending, entry});
    }
    for (const auto& [pending, entry] : claimed) {
      recipient.take(pending.id, call_.now(), one_more_delivery(pending.delivery_count));
    }
    return claimed;
  }

  EntryRun deliver_new(Recipient& recipient, size_t limit) {
    const StreamEntries& entries = stream_.entries();
    const EntryRun run(entries, entries.upper_bound(group_.last_delivered_id), limit);
    run.for_each([&](const StreamEntry& entry) {
      stream_.advance(group_, entry.id());
      if (request_.needs_acknowledgement) recipient.take(entry.id(), call_.now(), 1);
    });
    if (run.size > 0) recipient.record_progress();
    return run;
  }

  Call& call_;
  const ReadRequest& request_;
  Key key_;
  ConsumerGroup& group_;
  const Stream& stream_;
  std::optional<StreamId> history_start_;
  std::optional<Duration> time_to_next_claim_;
};

void xreadgroup(Call& call) {
  const ReadRequest request(call, true);
  Scratch scratch;
  auto sources = scratch.list<GroupSource>();
  for (size_t i = 0; i < request.keys.size(); ++i) sources.emplace_back(call, request, i);

  auto batches = scratch.list<Batch>();
  std::optional<Duration> retry_after;
  for (GroupSource& source : sources) {
    if (auto batch = source.read(scratch)) batches.push_back(std::move(*batch));
    if (const auto time = source.time_to_next_claim()) {
      retry_after = std::min(*time, retry_after.value_or(*time));
    }
  }
  if (!batches.empty() || !request.may_block) return reply_batches(call, batches);
  call.block({.keys = request.keys,
              .type = ValueType::Stream,
              .ends_with_key = true,
              .timeout = request.timeout,
              .retry_after = retry_after,
              .claims = request.min_idle.has_value()});
}

// A group or a consumer may be called "streams".
KeySpec::Positions find_group_streams(Arguments arguments) {
  for (size_t i = 1; i < arguments.size(); ++i) {
    if (is_keyword(arguments[i], "STREAMS")) return {i + 1, i + 1 + (arguments.size() - i - 1) / 2};
    if (is_keyword(arguments[i], "GROUP")) i += 2;
  }
  return {};
}

}  // namespace

void add_stream_read_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::Stream, {
    {.name = "xread", .arity = -4, .flags = kReadOnly | kBlocking | kBrief,
     .keys = {keys_after("STREAMS", 1, -1, kRO | kAccess)}, .since = "5.0.0",
     .syntax = "[COUNT count:integer] [BLOCK milliseconds:integer] STREAMS (key... id...)",
     .summary = "Gives the entries after an ID in each of several streams, or waits for some.",
     .handler = xread},
    {.name = "xreadgroup", .arity = -7, .flags = kWrite | kBlocking | kBrief,
     .keys = {keys_after("STREAMS", 4, -1, kRO | kAccess, find_group_streams)}, .since = "5.0.0",
     .syntax = "GROUP (group consumer) [COUNT count:integer] [BLOCK milliseconds:integer] "
               "[CLAIM min-idle-time:integer] [NOACK] STREAMS (key... id...)",
     .summary = "Gives a consumer entries that its group has not read, or those that it owns.",
     .handler = xreadgroup},
  });
  // clang-format on
}

}  // namespace mayfly
