// XGROUP.
#include "server/commands/streams/streams.hpp"
#include "server/dispatch/usage.hpp"

namespace mayfly {
namespace {

Key open_stream(Call& call, bool may_be_missing = false) {
  const Key key = call.modify(call.args[2], ValueType::Stream);
  if (!key && !may_be_missing) {
    fail(
        "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to "
        "use the MKSTREAM option to create an empty stream automatically.");
  }
  return key;
}

[[noreturn]] void fail_usage(const Call& call) {
  fail_subcommand("XGROUP", call.args[1]);
}

// What follows the ID in CREATE and SETID.
struct PlaceOptions {
  PlaceOptions(const Call& call, bool allows_mkstream) {
    for (Options options(call.args, 5); !options.done();) {
      if (allows_mkstream && options.take("MKSTREAM")) {
        makes_stream = true;
      } else if (options.take("ENTRIESREAD", 1)) {
        entries_read = to_integer(options.next());
        if (entries_read < -1) fail("ERR value for ENTRIESREAD must be positive or -1");
      } else {
        fail_usage(call);
      }
    }
  }

  // An ID of nothing stands for the end of the stream.
  void place(ConsumerGroup& group, const Stream& stream, std::optional<StreamId> id) const {
    group.last_delivered_id = id.value_or(stream.history().last_id);
    group.entries_read.reset();
    if (entries_read < 0) return;
    group.entries_read = std::min<uint64_t>(entries_read, stream.history().entries_added);
  }

  bool makes_stream = false;
  int64_t entries_read = -1;
};

void create(Call& call) {
  constexpr size_t kMaxArguments = 8;
  const PlaceOptions options(call, true);
  Key key = open_stream(call, options.makes_stream);
  if (call.args.size() > kMaxArguments) fail_usage(call);
  std::optional<StreamId> id;
  if (call.args[4] != "$") id = to_stream_id(call.args[4]);

  Stream& stream = ensure_stream(key);
  ConsumerGroup* const group = stream.add_group(call.args[3]);
  if (group == nullptr) fail("BUSYGROUP Consumer Group name already exists");
  options.place(*group, stream, id);
  key.commit("xgroup-create");
  call.reply.ok();
}

void setid(Call& call) {
  constexpr size_t kMaxArguments = 7;
  const PlaceOptions options(call, false);
  Key key = open_stream(call);
  ConsumerGroup& group = require_group_in_stream(key, call.args[3]);
  if (call.args.size() > kMaxArguments) fail_usage(call);
  std::optional<StreamId> id;
  if (call.args[4] != "$") id = to_stream_bound(call.args[4]);

  options.place(group, key.box<Stream>(), id);
  key.commit("xgroup-setid");
  call.reply.ok();
}

void destroy(Call& call) {
  Key key = open_stream(call);
  const bool existed = key.box<Stream>().remove_group(call.args[3]);
  if (existed) key.commit("xgroup-destroy");
  call.reply.integer(existed);
}

void createconsumer(Call& call) {
  Key key = open_stream(call);
  ConsumerGroup& group = require_group_in_stream(key, call.args[3]);
  if (group.find_consumer(call.args[4]) != nullptr) return call.reply.integer(0);
  group.add_consumer(call.args[4], call.now());
  key.commit("xgroup-createconsumer");
  call.reply.integer(1);
}

void delconsumer(Call& call) {
  Key key = open_stream(call);
  ConsumerGroup& group = require_group_in_stream(key, call.args[3]);
  Consumer* const consumer = group.find_consumer(call.args[4]);
  if (consumer == nullptr) return call.reply.integer(0);
  const size_t pending = consumer->pending().size();
  group.remove_consumer(*consumer);
  key.commit("xgroup-delconsumer");
  call.reply.integer(pending);
}

}  // namespace

void add_stream_group_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::Stream, {
    {.name = "xgroup", .arity = -2, .since = "5.0.0", .summary = "Manages consumer groups."},
    {.name = "xgroup|create", .arity = -5, .flags = kWrite | kDenyOom | kBrief,
     .keys = {key_at(2, kRW | kInsert)}, .since = "5.0.0",
     .syntax = "key group <id | $> [MKSTREAM] [ENTRIESREAD entriesread:integer]",
     .summary = "Creates a group that will read the entries after an ID.", .handler = create},
    {.name = "xgroup|setid", .arity = -5, .flags = kWrite | kBrief,
     .keys = {key_at(2, kRW | kUpdate)}, .since = "5.0.0",
     .syntax = "key group <id | $> [ENTRIESREAD entriesread:integer]",
     .summary = "Moves a group to another place in its stream.", .handler = setid},
    {.name = "xgroup|destroy", .arity = 4, .flags = kWrite | kBrief,
     .keys = {key_at(2, kRW | kDelete)}, .since = "5.0.0", .syntax = "key group",
     .summary = "Deletes a group, with its consumers and its pending list.", .handler = destroy},
    {.name = "xgroup|createconsumer", .arity = 5, .flags = kWrite | kDenyOom | kBrief,
     .keys = {key_at(2, kRW | kInsert)}, .since = "6.2.0", .syntax = "key group consumer",
     .summary = "Adds a consumer to a group.", .handler = createconsumer},
    {.name = "xgroup|delconsumer", .arity = 5, .flags = kWrite, .keys = {key_at(2, kRW | kDelete)},
     .since = "5.0.0", .syntax = "key group consumer",
     .summary = "Removes a consumer, and takes what it owns off the pending list.",
     .handler = delconsumer},
    help_row("xgroup|help", "5.0.0"),
  });
  // clang-format on
}

}  // namespace mayfly
