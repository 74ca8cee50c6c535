#include "server/commands/collections/scores.hpp"
#include "server/commands/families.hpp"
#include "server/commands/timeouts.hpp"

namespace mayfly {
namespace {

// Takes `count` members, which must exist, off one end, and shows each to `visit` first.
void pop(Call& call, Key& key, bool highest, size_t count, SortedSet::Visitor visit) {
  if (count == 0) return;
  SortedSet set(key);
  const Ranks ranks{highest ? set.size() - count : 0, count};
  set.walk(ranks, highest, visit);
  const bool takes_all = count == set.size();
  if (!takes_all) set.erase(ranks);
  key.commit(highest ? "zpopmax" : "zpopmin", takes_all);
  call.effect(highest ? "ZPOPMAX" : "ZPOPMIN", key.name(), static_cast<int64_t>(count));
}

void pop_one(Call& call, Key& key, bool highest) {
  pop(call, key, highest, 1, [&](const Scored& member) {
    call.reply.bulk(member.name);
    call.reply.decimal(member.score);
  });
}

template <bool Highest>
void zpop(Call& call) {
  if (call.args.size() > 3) fail_syntax();
  const bool has_count = call.args.size() == 3;
  const size_t wanted = has_count ? to_count(call.args[2]) : 1;
  Key key = call.modify(call.args[1], kSortedSet);
  if (!has_count && key) {
    call.reply.array(2);
    return pop_one(call, key, Highest);
  }
  const size_t count = std::min(wanted, SortedSet(key).size());
  begin_items(call.reply, count, true);
  pop(call, key, Highest, count,
      [&](const Scored& member) { reply_member(call.reply, member, true); });
}

template <bool Highest>
void bzpop(Call& call) {
  const auto timeout = to_timeout_in_seconds(call, call.args.back());
  const Arguments names = call.args.subspan(1, call.args.size() - 2);
  std::optional<Key> key = first_existing(call, names, kSortedSet);
  if (!key) return call.block({.keys = names, .type = kSortedSet, .timeout = timeout});
  call.reply.array(3);
  call.reply.bulk(key->name());
  pop_one(call, *key, Highest);
}

template <bool Blocks>
void zmpop(Call& call) {
  const MultiPopRequest request(call.args.subspan(Blocks ? 2 : 1), "MIN", "MAX");
  const auto timeout = Blocks ? to_timeout_in_seconds(call, call.args[1]) : std::nullopt;
  std::optional<Key> key = first_existing(call, request.keys, kSortedSet);
  if (!key) {
    return Blocks ? call.block({.keys = request.keys, .type = kSortedSet, .timeout = timeout})
                  : call.reply.null_array();
  }
  const size_t count = std::min(request.count, SortedSet(*key).size());
  call.reply.array(2);
  call.reply.bulk(key->name());
  call.reply.array(count);
  pop(call, *key, !request.chose_first, count, [&](const Scored& member) {
    call.reply.array(2);
    call.reply.bulk(member.name);
    call.reply.decimal(member.score);
  });
}

}  // namespace

void add_sorted_set_pop_commands(CommandTable& table) {
  constexpr KeyFlags kTaking = kTakenFrom.flags;
  // clang-format off
  table.add(Group::SortedSet, {
    {.name = "zpopmin", .arity = -2, .flags = kQuickWrite, .keys = {kTakenFrom},
     .members = kAllMembers, .since = "5.0.0", .syntax = "key [count:integer]",
     .summary = "Takes out the lowest members.", .handler = zpop<false>},
    {.name = "zpopmax", .arity = -2, .flags = kQuickWrite, .keys = {kTakenFrom},
     .members = kAllMembers, .since = "5.0.0", .syntax = "key [count:integer]",
     .summary = "Takes out the highest members.", .handler = zpop<true>},
    {.name = "bzpopmin", .arity = -3, .flags = kQuickWrite | kBlocking,
     .keys = {key_range(1, -2, kTaking)},
     .members = kAllMembers, .since = "5.0.0", .syntax = "key... timeout:double",
     .summary = "Takes out the lowest member of the first set that has one, or waits for one.",
     .handler = bzpop<false>},
    {.name = "bzpopmax", .arity = -3, .flags = kQuickWrite | kBlocking,
     .keys = {key_range(1, -2, kTaking)},
     .members = kAllMembers, .since = "5.0.0", .syntax = "key... timeout:double",
     .summary = "Takes out the highest member of the first set that has one, or waits for one.",
     .handler = bzpop<true>},
    {.name = "zmpop", .arity = -4, .flags = kWrite | kBrief, .keys = {counted_keys(1, kTaking)},
     .members = kAllMembers, .since = "7.0.0",
     .syntax = "numkeys:integer key... <MIN | MAX> [COUNT count:integer]",
     .summary = "Takes members off one end of the first set that has any.",
     .handler = zmpop<false>},
    {.name = "bzmpop", .arity = -5, .flags = kWrite | kBlocking | kBrief,
     .keys = {counted_keys(2, kTaking)}, .since = "7.0.0",
     .syntax = "timeout:double numkeys:integer key... <MIN | MAX> [COUNT count:integer]",
     .summary = "As ZMPOP, but waits for a member.", .handler = zmpop<true>},
  });
  // clang-format on
}

}  // namespace mayfly
