#include <algorithm>

#include "server/commands/digest.hpp"
#include "server/commands/families.hpp"
#include "server/commands/lifetime.hpp"
#include "server/commands/strings.hpp"

namespace mayfly {
namespace {

void get(Call& call) {
  reply_string(call, call.read(call.args[1], ValueType::String));
}

void mget(Call& call) {
  call.reply.array(call.args.size() - 1);
  for (const std::string_view name : call.args.subspan(1)) {
    const Key key = call.database.read(name);
    const bool is_string = key && key.type() == ValueType::String;
    is_string ? reply_string(call, key) : call.reply.null();
  }
}

void getex(Call& call) {
  LifetimeOption lifetime("PERSIST");
  for (Options options(call.args, 2); !options.done();) {
    if (!lifetime.take(options)) fail_syntax();
  }

  Key key = call.read_to_write(call.args[1], ValueType::String);
  if (!key) return call.reply.null();
  const Deadline deadline = lifetime.deadline(call);
  if (lifetime.has_keyword()) require_right_to_last(key);
  reply_string(call, key);
  if (lifetime.has_time() || (lifetime.has_keyword() && key.deadline().is_set())) {
    change_deadline(call, key, deadline);
  }
}

void getdel(Call& call) {
  Key key = call.read_to_write(call.args[1], ValueType::String);
  reply_string(call, key);
  if (key) delete_key(call, key);
}

void getrange(Call& call) {
  int64_t first = to_integer(call.args[2]);
  int64_t last = to_integer(call.args[3]);
  const std::string_view value = call.read(call.args[1], ValueType::String).string();

  if (last < 0 && first < 0 && first > last) return call.reply.bulk("");
  const auto size = static_cast<int64_t>(value.size());
  if (first < 0) first = std::max<int64_t>(first + size, 0);
  if (last < 0) last = std::max<int64_t>(last + size, 0);
  last = std::min(last, size - 1);
  call.reply.bulk(first > last ? "" : value.substr(first, last - first + 1));
}

void string_length(Call& call) {
  call.reply.integer(call.read(call.args[1], ValueType::String).string().size());
}

void digest(Call& call) {
  const Key key = call.read(call.args[1], ValueType::String);
  key ? call.reply.bulk(hex_digest(key.string())) : call.reply.null();
}

}  // namespace

void add_string_read_commands(CommandTable& table) {
  constexpr KeySpec kRead = key_at(1, kRO | kAccess);
  // clang-format off
  table.add(Group::String, {
    {.name = "get", .arity = 2, .flags = kReadOnly | kFast, .keys = {kRead}, .since = "1.0.0",
     .syntax = "key", .summary = "Reads a string.", .handler = get},
    {.name = "mget", .arity = -2, .flags = kReadOnly | kFast,
     .keys = {key_range(1, -1, kRO | kAccess)}, .tips = "request_policy:multi_shard",
     .since = "1.0.0", .syntax = "key...", .summary = "Reads several strings.", .handler = mget},
    {.name = "getex", .arity = -2, .flags = kWrite | kFast,
     .keys = {key_at(1, kRW | kAccess | kUpdate)}, .since = "6.2.0",
     .syntax = "key [<EX seconds:integer | PX milliseconds:integer"
               " | EXAT unix-time-seconds:unix-time | PXAT unix-time-milliseconds:unix-time"
               " | PERSIST>]",
     .summary = "Reads a string and changes its deadline.", .handler = getex},
    {.name = "getdel", .arity = 2, .flags = kWrite | kFast,
     .keys = {key_at(1, kRW | kAccess | kDelete)}, .since = "6.2.0", .syntax = "key",
     .summary = "Reads a string and deletes it.", .handler = getdel},
    {.name = "getrange", .arity = 4, .flags = kReadOnly | kBrief, .keys = {kRead}, .since = "2.4.0",
     .syntax = "key start:integer end:integer", .summary = "Reads part of a string.",
     .handler = getrange},
    {.name = "substr", .arity = 4, .flags = kReadOnly | kBrief, .keys = {kRead}, .since = "1.0.0",
     .syntax = "key start:integer end:integer", .summary = "The old name of GETRANGE.",
     .handler = getrange},
    {.name = "strlen", .arity = 2, .flags = kReadOnly | kFast, .keys = {key_at(1, kRO)},
     .since = "2.2.0", .syntax = "key", .summary = "Counts the bytes of a string.",
     .handler = string_length},
    {.name = "digest", .arity = 2, .flags = kReadOnly | kFast, .keys = {kRead},
     .since = "8.4.0", .syntax = "key",
     .summary = "Hashes a string, for the conditions IFDEQ and IFDNE.", .handler = digest},
  });
  // clang-format on
}

}  // namespace mayfly
