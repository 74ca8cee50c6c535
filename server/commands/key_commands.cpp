#include "server/commands/databases.hpp"
#include "server/commands/families.hpp"

namespace mayfly {
namespace {

constexpr std::string_view kSameObject = "ERR source and destination objects are the same";

template <class Test>
void reply_count(Call& call, Test test) {
  size_t count = 0;
  for (const std::string_view name : call.args.subspan(1)) count += test(name) ? 1 : 0;
  call.reply.integer(count);
}

void del(Call& call) {
  reply_count(call, [&](std::string_view name) {
    Key key = call.database.write(name);
    if (!key) return false;
    key.erase();
    return true;
  });
}

void exists(Call& call) {
  reply_count(call, [&](std::string_view name) { return call.database.inspect(name); });
}

void touch(Call& call) {
  call.gate().stamps.set_touching(true);  // Even for a client that has asked for NO-TOUCH.
  reply_count(call, [&](std::string_view name) { return call.database.read(name); });
}

void type(Call& call) {
  const Key key = call.database.inspect(call.args[1]);
  call.reply.status(key ? name_of(key.type()) : "none");
}

// Returns whether the key has moved.
bool rename_key(Call& call, bool may_replace) {
  Key source = call.database.write(call.args[1]);
  if (!source) fail("ERR no such key");
  if (call.args[1] == call.args[2]) return false;
  Key target = call.database.write(call.args[2]);
  if (target && !may_replace) return false;
  source.move_to(target, "rename_from", "rename_to");
  return true;
}

void rename(Call& call) {
  rename_key(call, true);
  call.reply.ok();
}

void renamenx(Call& call) {
  call.reply.integer(rename_key(call, false));
}

void move(Call& call) {
  Database& destination = database_at(call, to_database_index(call.args[2]));
  if (&destination == &call.database) fail("{}", kSameObject);

  Key source = call.database.write(call.args[1]);
  if (!source) return call.reply.integer(0);
  Key target = destination.write(call.args[1]);
  if (target) return call.reply.integer(0);
  source.move_to(target, "move_from", "move_to");
  call.reply.integer(1);
}

void copy(Call& call) {
  Database* destination = &call.database;
  bool may_replace = false;
  for (Options options(call.args, 3); !options.done();) {
    if (options.take("REPLACE")) {
      may_replace = true;
    } else if (options.take("DB", 1)) {
      destination = &database_at(call, to_database_index(options.next()));
    } else {
      fail_syntax();
    }
  }
  if (destination == &call.database && call.args[1] == call.args[2]) fail("{}", kSameObject);

  const Key source = call.database.read(call.args[1]);
  if (!source) return call.reply.integer(0);
  Key target = destination->write(call.args[2]);
  if (target && !may_replace) return call.reply.integer(0);
  source.copy_to(target);
  call.reply.integer(1);
}

}  // namespace

void add_key_commands(CommandTable& table) {
  constexpr std::string_view kSummed = "request_policy:multi_shard response_policy:agg_sum";
  constexpr KeySpec kTaken = key_at(1, kRW | kAccess | kDelete);
  // clang-format off
  table.add(Group::Generic, {
    {.name = "del", .arity = -2, .flags = kWrite | kBrief,
     .keys = {key_range(1, -1, kRM | kDelete)}, .tips = kSummed, .since = "1.0.0",
     .syntax = "key...", .summary = "Deletes keys. Large values are freed in the background.",
     .handler = del},
    {.name = "unlink", .arity = -2, .flags = kWrite | kFast,
     .keys = {key_range(1, -1, kRM | kDelete)}, .tips = kSummed, .since = "4.0.0",
     .syntax = "key...", .summary = "The same as DEL.", .handler = del},
    {.name = "exists", .arity = -2, .flags = kReadOnly | kFast, .keys = {key_range(1, -1, kRO)},
     .tips = kSummed, .since = "1.0.0", .syntax = "key...",
     .summary = "Counts how many of the keys exist.", .handler = exists},
    {.name = "touch", .arity = -2, .flags = kReadOnly | kFast, .keys = {key_range(1, -1, kRO)},
     .tips = kSummed, .since = "3.2.1", .syntax = "key...",
     .summary = "Marks keys as just used, and counts those that exist.", .handler = touch},
    {.name = "type", .arity = 2, .flags = kReadOnly | kFast, .keys = {key_at(1, kRO)},
     .since = "1.0.0", .syntax = "key", .summary = "Names the type of a key's value.",
     .handler = type},
    {.name = "rename", .arity = 3, .flags = kWrite | kBrief,
     .keys = {kTaken, key_at(2, kOW | kUpdate)},
     .members = kAllMembers, .since = "1.0.0", .syntax = "key newkey:key",
     .summary = "Moves a value and its deadline to another key.", .handler = rename},
    {.name = "renamenx", .arity = 3, .flags = kWrite | kFast,
     .keys = {kTaken, key_at(2, kOW | kInsert)},
     .members = kAllMembers, .since = "1.0.0", .syntax = "key newkey:key",
     .summary = "Moves a value and its deadline to an unused key.", .handler = renamenx},
    {.name = "move", .arity = 3, .flags = kWrite | kFast,
     .keys = {key_at(1, kRW | kAccess | kUpdate)},
     .members = kAllMembers, .since = "1.0.0", .syntax = "key db:integer",
     .summary = "Moves a key to a database that does not have it.", .handler = move},
    {.name = "copy", .arity = -3, .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kRO | kAccess), key_at(2, kOW | kUpdate)},
     .members = kAllMembers, .since = "6.2.0",
     .syntax = "source:key destination:key [DB destination-db:integer] [REPLACE]",
     .summary = "Copies a value and its deadline to another key.", .handler = copy},
  });
  // clang-format on
}

}  // namespace mayfly
