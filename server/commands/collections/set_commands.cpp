#include "server/commands/collections/member_commands.hpp"
#include "server/commands/families.hpp"

namespace mayfly {
namespace {

// Returns how many are new.
size_t add_members(Key& key, Arguments names, Deadline deadline = Deadline::never()) {
  Members set(key, kSet);
  size_t added = 0;
  for (const std::string_view name : names) {
    const Members::Slot slot = set.find(name);
    if (slot) continue;
    set.put(slot, {}, deadline);
    ++added;
  }
  if (added > 0) key.commit("sadd");
  return added;
}

void sadd(Call& call) {
  Key key = call.modify(call.args[1], kSet);
  call.reply.integer(add_members(key, call.args.subspan(2)));
}

void smove(Call& call) {
  Key source = call.database.modify(call.args[1]);
  if (!source) return call.reply.integer(0);
  Call::check(source, kSet);
  const bool stays = call.args[1] == call.args[2];
  Key target = stays ? source : call.modify(call.args[2], kSet);

  Members set(source, kSet);
  const Members::Slot slot = set.find(call.args[3]);
  call.reply.integer(static_cast<bool>(slot));
  if (stays || !set.erase(slot)) return;
  source.commit("srem", set.stores_nothing());
  add_members(target, call.args.subspan(3), slot.deadline);
}

void smismember(Call& call) {
  Key key = call.glance(call.args[1], kSet);
  const Members set(key, kSet);
  call.reply.array(call.args.size() - 2);
  for (const std::string_view name : call.args.subspan(2)) {
    call.reply.integer(static_cast<bool>(set.find(name)));
  }
}

void reply_members(ReplyWriter& reply, const Members& set) {
  reply.set(set.size());
  set.for_each([&](const Member& member) { reply.bulk(member.name); });
}

void smembers(Call& call) {
  Key key = call.read(call.args[1], kSet);
  reply_members(call.reply, Members(key, kSet));
}

void spop(Call& call) {
  if (call.args.size() > 3) fail_syntax();
  const bool has_count = call.args.size() == 3;
  const size_t count = has_count ? to_count(call.args[2]) : 1;
  Key key = call.modify(call.args[1], kSet);
  Members set(key, kSet);
  if (!key || count == 0) return has_count ? call.reply.set(0) : call.reply.null();

  if (has_count && count >= set.size()) {
    reply_members(call.reply, set);
    key.commit("spop", true);
    return call.effect("DEL", key.name());
  }
  if (has_count) call.reply.set(count);
  Effects* const effects = call.begin_effect(2 + count);
  if (effects != nullptr) effects->add(Arguments(std::array{std::string_view("SREM"), key.name()}));
  for (size_t i = 0; i < count; ++i) {
    std::string_view name;
    set.pick(1, [&](const Member& member) { name = member.name; });
    call.reply.bulk(name);
    if (effects != nullptr) effects->add(name);
    set.erase(set.find(name));
  }
  key.commit("spop", set.stores_nothing());
}

}  // namespace

void add_set_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::Set, {
    {.name = "sadd", .arity = -3, .flags = kQuickGrowth, .keys = {kAddedTo}, .members = {2},
     .since = "1.0.0", .syntax = "key member...",
     .summary = "Adds members, and counts the new ones.", .handler = sadd},
    {.name = "srem", .arity = -3, .flags = kQuickWrite, .keys = {kDeletedFrom}, .members = {2},
     .since = "1.0.0", .syntax = "key member...", .summary = "Removes members.",
     .handler = delete_members<kSet>},
    {.name = "smove", .arity = 4, .flags = kQuickWrite,
     .keys = {kTakenFrom, key_at(2, kRW | kInsert)}, .members = {3}, .since = "1.0.0",
     .syntax = "source:key destination:key member", .summary = "Moves a member to another set.",
     .handler = smove},
    {.name = "spop", .arity = -2, .flags = kQuickWrite, .keys = {kTakenFrom},
     .members = kAllMembers, .tips = kVaryingOutput, .since = "1.0.0",
     .syntax = "key [count:integer]",
     .summary = "Takes out members at random.", .handler = spop},
    {.name = "scard", .arity = 2, .flags = kQuickRead, .keys = {kLookedAt}, .since = "1.0.0",
     .syntax = "key", .summary = "Counts the members.", .handler = count_members<kSet>},
    {.name = "sismember", .arity = 3, .flags = kQuickRead, .keys = {kLookedAt}, .members = {2},
     .since = "1.0.0", .syntax = "key member", .summary = "Tells whether a name is a member.",
     .handler = has_member<kSet>},
    {.name = "smismember", .arity = -3, .flags = kQuickRead, .keys = {kReadFrom}, .members = {2},
     .since = "6.2.0", .syntax = "key member...",
     .summary = "Tells of each name whether it is a member.", .handler = smismember},
    {.name = "smembers", .arity = 2, .flags = kReadOnly | kBrief, .keys = {kReadFrom},
     .members = kAllMembers, .tips = kVaryingOrder, .since = "1.0.0", .syntax = "key",
     .summary = "Lists all members.", .handler = smembers},
    {.name = "srandmember", .arity = -2, .flags = kReadOnly | kBrief, .keys = {kReadFrom},
     .members = kAllMembers, .tips = kVaryingOutput, .since = "1.0.0",
     .syntax = "key [count:integer]",
     .summary = "Picks members at random. A negative count allows repeats.",
     .handler = pick_members<kSet>},
    {.name = "sscan", .arity = -3, .flags = kReadOnly, .keys = {kReadFrom},
     .members = kAllMembers, .tips = kVaryingOutput,
     .since = "2.8.0", .syntax = "key cursor:integer [MATCH pattern:pattern] [COUNT count:integer]",
     .summary = "Lists members a few at a time.", .handler = scan_members<kSet>},
  });
  // clang-format on
}

}  // namespace mayfly
