#include "server/commands/families.hpp"
#include "server/commands/lifetime.hpp"

namespace mayfly {
namespace {

ExpireCondition parse_condition(Options options) {
  ExpireCondition condition;
  while (!options.done()) {
    if (!condition.take(options)) fail("ERR Unsupported option {}", excerpt(options.next()));
  }
  if (condition.if_unset && (condition.if_set || condition.if_later || condition.if_earlier)) {
    fail("ERR NX and XX, GT or LT options at the same time are not compatible");
  }
  if (condition.if_later && condition.if_earlier) {
    fail("ERR GT and LT options at the same time are not compatible");
  }
  return condition;
}

template <const TimeFormat& Format>
void expire(Call& call) {
  const ExpireCondition condition = parse_condition(Options(call.args, 3));
  const Deadline deadline = to_deadline(call, call.args[2], Format, INT64_MIN);

  Key key = call.database.write(call.args[1]);
  const bool applies = key && condition.allows(key.deadline(), deadline);
  if (applies) change_deadline(call, key, deadline);
  call.reply.integer(applies);
}

template <const TimeFormat& Format>
void ttl(Call& call) {
  const Key key = call.database.inspect(call.args[1]);
  if (!key) return call.reply.integer(-2);
  if (!key.deadline().is_set()) return call.reply.integer(-1);
  const auto time = reading_of(key.deadline(), Format, call.now());
  const bool rounds_up = 2 * (time % Format.unit) >= Format.unit;
  call.reply.integer(time / Format.unit + (rounds_up ? 1 : 0));
}

void persist(Call& call) {
  Key key = call.database.write(call.args[1]);
  require_right_to_last(key);
  const bool had_deadline = key.deadline().is_set();
  if (had_deadline) key.set_deadline(Deadline::never());
  call.reply.integer(had_deadline);
}

}  // namespace

void add_expire_commands(CommandTable& table) {
  constexpr KeySpec kUpdated = key_at(1, kRW | kUpdate);
  constexpr KeySpec kRead = key_at(1, kRO | kAccess);
  // clang-format off
  table.add(Group::Generic, {
    {.name = "expire", .arity = -3, .flags = kWrite | kFast, .keys = {kUpdated}, .since = "1.0.0",
     .syntax = "key seconds:integer [<NX | XX | GT | LT>]",
     .summary = "Makes a key expire after a number of seconds.", .handler = expire<kSeconds>},
    {.name = "pexpire", .arity = -3, .flags = kWrite | kFast, .keys = {kUpdated}, .since = "2.6.0",
     .syntax = "key milliseconds:integer [<NX | XX | GT | LT>]",
     .summary = "Makes a key expire after a number of milliseconds.",
     .handler = expire<kMilliseconds>},
    {.name = "expireat", .arity = -3, .flags = kWrite | kFast, .keys = {kUpdated}, .since = "1.2.0",
     .syntax = "key unix-time-seconds:unix-time [<NX | XX | GT | LT>]",
     .summary = "Makes a key expire at a Unix time in seconds.", .handler = expire<kUnixSeconds>},
    {.name = "pexpireat", .arity = -3, .flags = kWrite | kFast, .keys = {kUpdated},
     .since = "2.6.0", .syntax = "key unix-time-milliseconds:unix-time [<NX | XX | GT | LT>]",
     .summary = "Makes a key expire at a Unix time in milliseconds.",
     .handler = expire<kUnixMilliseconds>},
    {.name = "ttl", .arity = 2, .flags = kReadOnly | kFast, .keys = {kRead},
     .tips = kVaryingOutput, .since = "1.0.0", .syntax = "key",
     .summary = "Tells how many seconds a key has left.", .handler = ttl<kSeconds>},
    {.name = "pttl", .arity = 2, .flags = kReadOnly | kFast, .keys = {kRead},
     .tips = kVaryingOutput, .since = "2.6.0", .syntax = "key",
     .summary = "Tells how many milliseconds a key has left.", .handler = ttl<kMilliseconds>},
    {.name = "expiretime", .arity = 2, .flags = kReadOnly | kFast, .keys = {kRead},
     .since = "7.0.0", .syntax = "key",
     .summary = "Gives a key's deadline in Unix seconds.", .handler = ttl<kUnixSeconds>},
    {.name = "pexpiretime", .arity = 2, .flags = kReadOnly | kFast, .keys = {kRead},
     .since = "7.0.0", .syntax = "key",
     .summary = "Gives a key's deadline in Unix milliseconds.", .handler = ttl<kUnixMilliseconds>},
    {.name = "persist", .arity = 2, .flags = kWrite | kFast, .keys = {kUpdated}, .since = "2.2.0",
     .syntax = "key", .summary = "Takes away a key's deadline.", .handler = persist},
  });
  // clang-format on
}

}  // namespace mayfly
