#include "server/commands/digest.hpp"
#include "server/commands/families.hpp"
#include "server/commands/lifetime.hpp"
#include "server/commands/strings.hpp"

namespace mayfly {
namespace {

// The option `NX | XX`.
struct Presence {
  bool must_be_absent = false;
  bool must_be_present = false;

  bool take(Options& options) {
    if (!must_be_present && options.take("NX")) return must_be_absent = true;
    if (!must_be_absent && options.take("XX")) return must_be_present = true;
    return false;
  }

  bool is_given() const { return must_be_absent || must_be_present; }
  bool allows(const Key& key) const { return key ? !must_be_absent : !must_be_present; }
};

struct SetOptions {
  LifetimeOption lifetime{"KEEPTTL"};
  Presence presence;
  std::optional<ValueCondition> condition;
  bool replies_old_value = false;

  explicit SetOptions(Options options) {
    while (!options.done()) {
      if (lifetime.take(options) || presence.take(options)) continue;
      if (options.take("GET")) {
        replies_old_value = true;
        continue;
      }
      const auto next = ValueCondition::take(options);
      if (!next || presence.is_given() || (condition && !condition->is_same_test(*next))) {
        fail_syntax();
      }
      condition = next;
    }
  }

  bool allow(const Key& key) const {
    if (!presence.allows(key)) return false;
    return !condition || (key ? condition->holds_for(key.string()) : !condition->wants_equal);
  }
};

void set(Call& call) {
  const SetOptions options(Options(call.args, 3));
  const Deadline deadline = options.lifetime.deadline(call);

  Key key = options.replies_old_value ? call.database.read_to_write(call.args[1])
                                      : call.database.write(call.args[1]);
  const bool compares = options.condition && options.presence.allows(key);
  if (options.replies_old_value || compares) Call::check(key, ValueType::String);
  const bool allowed = options.allow(key);
  if (options.replies_old_value) {
    reply_string(call, key);
  } else {
    allowed ? call.reply.ok() : call.reply.null();
  }
  if (!allowed) return;
  store_string(call, key, call.args[2],
               options.lifetime.has_keyword() ? std::nullopt : std::optional(deadline));
}

template <const TimeFormat& Format>
void setex(Call& call) {
  const Deadline deadline = to_deadline(call, call.args[2], Format);
  Key key = call.database.write(call.args[1]);
  store_string(call, key, call.args[3], deadline);
  call.reply.ok();
}

void setnx(Call& call) {
  Key key = call.database.write(call.args[1]);
  const bool is_new = !key;
  if (is_new) store_string(call, key, call.args[2], Deadline::never());
  call.reply.integer(is_new);
}

void getset(Call& call) {
  Key key = call.read_to_write(call.args[1], ValueType::String);
  reply_string(call, key);
  store_string(call, key, call.args[2], Deadline::never());
}

bool allows_all(Call& call, Presence presence, Arguments pairs) {
  for (size_t i = 0; presence.is_given() && i < pairs.size(); i += 2) {
    if (!presence.allows(call.database.write(pairs[i]))) return false;
  }
  return true;
}

// Returns whether it set the keys: all of them, or none.
bool set_pairs(Call& call, Presence presence) {
  const Arguments pairs = call.args.subspan(1);
  if (pairs.size() % 2 != 0) fail_arity(call.command.name);
  if (!allows_all(call, presence, pairs)) return false;
  for (size_t i = 0; i < pairs.size(); i += 2) {
    call.database.write(pairs[i]).set_string(pairs[i + 1], Deadline::never(), "set");
  }
  return true;
}

void mset(Call& call) {
  set_pairs(call, {});
  call.reply.ok();
}

void msetnx(Call& call) {
  call.reply.integer(set_pairs(call, {.must_be_absent = true}));
}

void msetex(Call& call) {
  const size_t count = to_integer_between(call.args[1], 1, INT32_MAX, "ERR invalid numkeys value");
  if (2 * count > call.args.size() - 2) fail("ERR wrong number of key-value pairs");
  const Arguments pairs = call.args.subspan(2, 2 * count);
  LifetimeOption lifetime("KEEPTTL");
  Presence presence;
  for (Options options(call.args, 2 + pairs.size()); !options.done();) {
    if (!lifetime.take(options) && !presence.take(options)) fail_syntax();
  }
  const Deadline deadline = lifetime.deadline(call);

  const bool allowed = allows_all(call, presence, pairs);
  for (size_t i = 0; allowed && i < pairs.size(); i += 2) {
    Key key = call.database.write(pairs[i]);
    store_string(call, key, pairs[i + 1],
                 lifetime.has_keyword() ? std::nullopt : std::optional(deadline));
  }
  call.reply.integer(allowed);
}

void append(Call& call) {
  Key key = call.modify(call.args[1], ValueType::String);
  const size_t size = key.string().size();
  check_string_size(call, size, call.args[2].size());
  key.write_string(size, call.args[2], "append");
  call.reply.integer(key.string().size());
}

void setrange(Call& call) {
  const int64_t offset = to_integer(call.args[2]);
  if (offset < 0) fail("ERR offset is out of range");
  const std::string_view bytes = call.args[3];

  Key key = call.modify(call.args[1], ValueType::String);
  if (!bytes.empty()) {
    check_string_size(call, offset, bytes.size());
    key.write_string(offset, bytes, "setrange");
  }
  call.reply.integer(key.string().size());
}

void delex(Call& call) {
  Options options(call.args, 2);
  if (!options.done() && options.rest().size() != 2) fail_arity(call.command.name);

  Key key = call.database.write(call.args[1]);
  if (!key) return call.reply.integer(0);
  if (!options.done()) {
    if (key.type() != ValueType::String) {
      fail("ERR Key should be of string type if conditions are specified");
    }
    const auto condition = ValueCondition::take(options);
    if (!condition) fail("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
    if (!condition->holds_for(key.string())) return call.reply.integer(0);
  }
  delete_key(call, key);
  call.reply.integer(1);
}

bool compares_value(Arguments options) {
  return std::ranges::any_of(options, [](std::string_view word) {
    return is_keyword(word, "IFEQ") || is_keyword(word, "IFNE") || is_keyword(word, "IFDEQ") ||
           is_keyword(word, "IFDNE");
  });
}

KeyFlags set_key_flags(Arguments arguments) {
  const Arguments options = arguments.subspan(3);
  if (std::ranges::any_of(options, [](std::string_view word) { return is_keyword(word, "GET"); })) {
    return kRW | kAccess | kUpdate;
  }
  return (compares_value(options) ? kRW : kOW) | kUpdate;
}

KeyFlags delex_key_flags(Arguments arguments) {
  return (compares_value(arguments.subspan(2)) ? kRW : kRM) | kDelete;
}

}  // namespace

void add_string_write_commands(CommandTable& table) {
  constexpr CommandFlags kStores = kWrite | kDenyOom | kBrief;
  constexpr std::string_view kAcrossShards =
      "request_policy:multi_shard response_policy:all_succeeded";
  // clang-format off
  table.add(Group::String, {
    {.name = "set", .arity = -3, .flags = kStores,
     .keys = {key_at(1, kRW | kAccess | kUpdate, set_key_flags)}, .since = "1.0.0",
     .syntax = "key value [<NX | XX | IFEQ ifeq-value | IFNE ifne-value"
               " | IFDEQ ifdeq-digest:integer | IFDNE ifdne-digest:integer>] [GET]"
               " [<EX seconds:integer | PX milliseconds:integer | EXAT unix-time-seconds:unix-time"
               " | PXAT unix-time-milliseconds:unix-time | KEEPTTL>]",
     .summary = "Stores a string, if a condition holds, with a deadline or without.",
     .handler = set},
    {.name = "setex", .arity = 4, .flags = kStores, .keys = {key_at(1, kOW | kUpdate)},
     .since = "2.0.0", .syntax = "key seconds:integer value",
     .summary = "Stores a string for a number of seconds.", .handler = setex<kSeconds>},
    {.name = "psetex", .arity = 4, .flags = kStores, .keys = {key_at(1, kOW | kUpdate)},
     .since = "2.6.0", .syntax = "key milliseconds:integer value",
     .summary = "Stores a string for a number of milliseconds.", .handler = setex<kMilliseconds>},
    {.name = "setnx", .arity = 3, .flags = kStores | kFast, .keys = {key_at(1, kOW | kInsert)},
     .since = "1.0.0", .syntax = "key value", .summary = "Stores a string under an unused key.",
     .handler = setnx},
    {.name = "getset", .arity = 3, .flags = kStores | kFast,
     .keys = {key_at(1, kRW | kAccess | kUpdate)}, .since = "1.0.0", .syntax = "key value",
     .summary = "Stores a string and gives the one it replaced.", .handler = getset},
    {.name = "mset", .arity = -3, .flags = kStores, .keys = {key_range(1, -1, kOW | kUpdate, 2)},
     .tips = kAcrossShards, .since = "1.0.1", .syntax = "(key value)...",
     .summary = "Stores several strings at once.", .handler = mset},
    {.name = "msetnx", .arity = -3, .flags = kStores, .keys = {key_range(1, -1, kOW | kInsert, 2)},
     .since = "1.0.1", .syntax = "(key value)...",
     .summary = "Stores several strings, unless one of the keys is in use.", .handler = msetnx},
    {.name = "msetex", .arity = -4, .flags = kStores, .keys = {counted_keys(1, kOW | kUpdate, 2)},
     .tips = kAcrossShards, .since = "8.4.0",
     .syntax = "numkeys:integer (key value)... [<NX | XX>] [<EX seconds:integer"
               " | PX milliseconds:integer | EXAT unix-time-seconds:unix-time"
               " | PXAT unix-time-milliseconds:unix-time | KEEPTTL>]",
     .summary = "Stores several strings at once, with one deadline.", .handler = msetex},
    {.name = "append", .arity = 3, .flags = kStores | kFast, .keys = {key_at(1, kRW | kInsert)},
     .since = "2.0.0", .syntax = "key value", .summary = "Adds bytes to the end of a string.",
     .handler = append},
    {.name = "setrange", .arity = 4, .flags = kWrite | kDenyOom, .keys = {key_at(1, kRW | kUpdate)},
     .since = "2.2.0", .syntax = "key offset:integer value",
     .summary = "Overwrites part of a string, padding it with zeros if it is too short.",
     .handler = setrange},
    {.name = "delex", .arity = -2, .flags = kWrite | kFast,
     .keys = {key_at(1, kRW | kDelete, delex_key_flags)}, .since = "8.4.0",
     .syntax = "key [<IFEQ ifeq-value | IFNE ifne-value | IFDEQ ifdeq-digest:integer"
               " | IFDNE ifdne-digest:integer>]",
     .summary = "Deletes a key if its value or digest is as expected.", .handler = delex},
  });
  // clang-format on
}

}  // namespace mayfly
