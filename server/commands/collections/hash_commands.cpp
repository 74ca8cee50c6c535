#include <cmath>

#include "server/commands/collections/member_commands.hpp"
#include "server/commands/families.hpp"

namespace mayfly {
namespace {

// Returns how many of the fields are new.
size_t set_fields(Call& call) {
  if (call.args.size() % 2 != 0) fail_arity(call.command.name);
  Key key = call.modify(call.args[1], kHash);
  Members hash(key, kHash);
  size_t added = 0;
  for (size_t i = 2; i < call.args.size(); i += 2) {
    const Members::Slot slot = hash.find(call.args[i]);
    added += slot ? 0 : 1;
    hash.put(slot, call.args[i + 1]);
    call.gate().note_field(slot.name);
  }
  key.commit("hset");
  return added;
}

void hset(Call& call) {
  call.reply.integer(set_fields(call));
}

void hmset(Call& call) {
  set_fields(call);
  call.reply.ok();
}

// Gives one field a value that depended on what it held. It keeps its deadline.
void update_field(Call& call, Key& key, const Members::Slot& slot, std::string_view value,
                  Event event) {
  Members(key, kHash).put(slot, value, slot.deadline);
  call.gate().note_field(slot.name);
  key.commit(event);
  if (slot.deadline.is_set()) {
    call.effect("HSETEX", key.name(), "PXAT", slot.deadline, "FIELDS", "1", slot.name, value);
  } else {
    call.effect("HSET", key.name(), slot.name, value);
  }
}

void hsetnx(Call& call) {
  Key key = call.modify(call.args[1], kHash);
  const Members::Slot slot = Members(key, kHash).find(call.args[2]);
  if (!slot) update_field(call, key, slot, call.args[3], "hset");
  call.reply.integer(!slot);
}

void hincrby(Call& call) {
  int64_t sum = to_integer(call.args[3]);
  Key key = call.modify(call.args[1], kHash);
  const Members::Slot slot = Members(key, kHash).find(call.args[2]);
  if (slot && __builtin_add_overflow(to_integer(slot.value, "ERR hash value is not an integer"),
                                     sum, &sum)) {
    fail("ERR increment or decrement would overflow");
  }
  update_field(call, key, slot, IntegerText(sum), "hincrby");
  call.reply.integer(sum);
}

void hincrbyfloat(Call& call) {
  long double sum = to_long_double(call.args[3]);
  if (std::isinf(sum)) fail("ERR value is NaN or Infinity");
  Key key = call.modify(call.args[1], kHash);
  const Members::Slot slot = Members(key, kHash).find(call.args[2]);
  if (slot) sum += to_long_double(slot.value, "ERR hash value is not a float");
  if (!std::isfinite(sum)) fail("ERR increment would produce NaN or Infinity");
  const std::string text = format_long_double(sum);
  update_field(call, key, slot, text, "hincrbyfloat");
  call.reply.bulk(text);
}

template <bool Many>
void get_fields(Call& call) {
  Key key = call.read(call.args[1], kHash);
  const Members hash(key, kHash);
  if (Many) call.reply.array(call.args.size() - 2);
  for (const std::string_view name : call.args.subspan(2)) {
    const Members::Slot slot = hash.find(name);
    slot ? call.reply.bulk(slot.value) : call.reply.null();
  }
}

void hstrlen(Call& call) {
  Key key = call.read(call.args[1], kHash);
  call.reply.integer(Members(key, kHash).find(call.args[2]).value.size());
}

template <bool Names, bool Values>
void get_all(Call& call) {
  Key key = call.read(call.args[1], kHash);
  const Members hash(key, kHash);
  (Names && Values) ? call.reply.map(hash.size()) : call.reply.array(hash.size());
  hash.for_each([&](const Member& field) {
    if (Names) call.reply.bulk(field.name);
    if (Values) call.reply.bulk(field.value);
  });
}

}  // namespace

void add_hash_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::Hash, {
    {.name = "hset", .arity = -4, .flags = kQuickGrowth, .keys = {kUpdated}, .members = {2, 2},
     .since = "2.0.0", .syntax = "key (field value)...",
     .summary = "Sets fields, without deadlines, and counts the new ones.", .handler = hset},
    {.name = "hmset", .arity = -4, .flags = kQuickGrowth, .keys = {kUpdated}, .members = {2, 2},
     .since = "2.0.0", .syntax = "key (field value)...", .summary = "As HSET, but answers OK.",
     .handler = hmset},
    {.name = "hsetnx", .arity = 4, .flags = kQuickGrowth, .keys = {kAddedTo}, .members = {2, 2},
     .since = "2.0.0", .syntax = "key field value", .summary = "Sets a field that does not exist.",
     .handler = hsetnx},
    {.name = "hincrby", .arity = 4, .flags = kQuickGrowth, .keys = {kReadAndUpdated},
     .members = {2, 2}, .since = "2.0.0", .syntax = "key field increment:integer",
     .summary = "Adds to a field's integer.", .handler = hincrby},
    {.name = "hincrbyfloat", .arity = 4, .flags = kQuickGrowth, .keys = {kReadAndUpdated},
     .members = {2, 2}, .since = "2.6.0", .syntax = "key field increment:double",
     .summary = "Adds to a field's floating-point number.", .handler = hincrbyfloat},
    {.name = "hdel", .arity = -3, .flags = kQuickWrite, .keys = {kDeletedFrom}, .members = {2},
     .since = "2.0.0", .syntax = "key field...", .summary = "Deletes fields.",
     .handler = delete_members<kHash>},
    {.name = "hget", .arity = 3, .flags = kQuickRead, .keys = {kReadFrom}, .members = {2},
     .since = "2.0.0", .syntax = "key field", .summary = "Gives a field's value.",
     .handler = get_fields<false>},
    {.name = "hmget", .arity = -3, .flags = kQuickRead, .keys = {kReadFrom}, .members = {2},
     .since = "2.0.0", .syntax = "key field...", .summary = "Gives the values of several fields.",
     .handler = get_fields<true>},
    {.name = "hexists", .arity = 3, .flags = kQuickRead, .keys = {kLookedAt}, .members = {2},
     .since = "2.0.0", .syntax = "key field", .summary = "Tells whether a field exists.",
     .handler = has_member<kHash>},
    {.name = "hstrlen", .arity = 3, .flags = kQuickRead, .keys = {kLookedAt}, .members = {2},
     .since = "3.2.0", .syntax = "key field", .summary = "Gives the length of a field's value.",
     .handler = hstrlen},
    {.name = "hlen", .arity = 2, .flags = kQuickRead, .keys = {kLookedAt}, .since = "2.0.0",
     .syntax = "key", .summary = "Counts the fields.", .handler = count_members<kHash>},
    {.name = "hgetall", .arity = 2, .flags = kReadOnly | kBrief, .keys = {kReadFrom},
     .members = kAllMembers, .tips = kVaryingOrder, .since = "2.0.0", .syntax = "key",
     .summary = "Lists all fields with their values.", .handler = get_all<true, true>},
    {.name = "hkeys", .arity = 2, .flags = kReadOnly | kBrief, .keys = {kReadFrom},
     .members = kAllMembers, .tips = kVaryingOrder, .since = "2.0.0", .syntax = "key",
     .summary = "Lists all fields.", .handler = get_all<true, false>},
    {.name = "hvals", .arity = 2, .flags = kReadOnly | kBrief, .keys = {kReadFrom},
     .members = kAllMembers, .tips = kVaryingOrder, .since = "2.0.0", .syntax = "key",
     .summary = "Lists all values.", .handler = get_all<false, true>},
    {.name = "hrandfield", .arity = -2, .flags = kReadOnly | kBrief, .keys = {kReadFrom},
     .members = kAllMembers, .tips = kVaryingOutput, .since = "6.2.0",
     .syntax = "key [(count:integer [WITHVALUES])]",
     .summary = "Picks fields at random. A negative count allows repeats.",
     .handler = pick_members<kHash>},
    {.name = "hscan", .arity = -3, .flags = kReadOnly, .keys = {kReadFrom},
     .members = kAllMembers, .tips = kVaryingOutput,
     .since = "2.8.0",
     .syntax = "key cursor:integer [MATCH pattern:pattern] [COUNT count:integer] [NOVALUES]",
     .summary = "Lists fields a few at a time.", .handler = scan_members<kHash>},
  });
  // clang-format on
}

}  // namespace mayfly
