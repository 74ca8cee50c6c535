#include "server/commands/collections/collections.hpp"
#include "server/commands/families.hpp"
#include "server/commands/timeouts.hpp"
#include "storage/types/list.hpp"

namespace mayfly {
namespace {

End to_end(std::string_view word) {
  return to_choice(word, "LEFT", "RIGHT") ? End::Front : End::Back;
}

std::string_view name_of(End end) {
  return end == End::Front ? "LEFT" : "RIGHT";
}

// Takes `count` items, which must exist, off one end, and replies with each.
void pop(Call& call, Key& key, End end, size_t count) {
  if (count == 0) return;
  List list(key);
  list.walk(end, 0, count, [&](std::string_view item) {
    call.reply.bulk(item);
    return true;
  });
  const bool takes_all = count == list.size();
  if (!takes_all) list.pop(end, count);
  key.commit(end == End::Front ? "lpop" : "rpop", takes_all);
  call.effect(end == End::Front ? "LPOP" : "RPOP", key.name(), static_cast<int64_t>(count));
}

void pop_array(Call& call, Key& key, End end, size_t wanted) {
  const size_t count = std::min(wanted, List(key).size());
  call.reply.array(count);
  pop(call, key, end, count);
}

template <End At>
void lpop(Call& call) {
  if (call.args.size() > 3) fail_arity(call.command.name);
  const bool has_count = call.args.size() == 3;
  const size_t wanted = has_count ? to_count(call.args[2]) : 1;
  Key key = call.modify(call.args[1], kList);
  if (!key) return has_count ? call.reply.null_array() : call.reply.null();
  has_count ? pop_array(call, key, At, wanted) : pop(call, key, At, 1);
}

template <End At>
void blpop(Call& call) {
  const auto timeout = to_timeout_in_seconds(call, call.args.back());
  const Arguments names = call.args.subspan(1, call.args.size() - 2);
  std::optional<Key> key = first_existing(call, names, kList);
  if (!key) return call.block({.keys = names, .type = kList, .timeout = timeout});
  call.reply.array(2);
  call.reply.bulk(key->name());
  pop(call, *key, At, 1);
}

template <bool Blocks>
void lmpop(Call& call) {
  const MultiPopRequest request(call.args.subspan(Blocks ? 2 : 1), "LEFT", "RIGHT");
  const auto timeout = Blocks ? to_timeout_in_seconds(call, call.args[1]) : std::nullopt;
  std::optional<Key> key = first_existing(call, request.keys, kList);
  if (!key) {
    return Blocks ? call.block({.keys = request.keys, .type = kList, .timeout = timeout})
                  : call.reply.null_array();
  }
  call.reply.array(2);
  call.reply.bulk(key->name());
  pop_array(call, *key, request.chose_first ? End::Front : End::Back, request.count);
}

template <bool Blocks>
void move(Call& call, End from, End to) {
  const auto timeout = Blocks ? to_timeout_in_seconds(call, call.args.back()) : std::nullopt;
  Key source = call.modify(call.args[1], kList);
  if (!source) {
    return Blocks && call.may_block
               ? call.block({.keys = call.args.subspan(1, 1), .type = kList, .timeout = timeout})
               : call.reply.null();
  }
  std::optional<Key> other;
  if (call.args[1] != call.args[2]) other = call.modify(call.args[2], kList);
  Key& target = other ? *other : source;

  List list(source);
  const std::string_view item = list.at(from == End::Front ? 0 : list.size() - 1);
  call.reply.bulk(item);
  if (other) {
    List(target).push(to, item);
    list.pop(from, 1);
  } else {
    const std::string copy(item);
    list.pop(from, 1);
    list.push(to, copy);
  }
  target.commit(to == End::Front ? "lpush" : "rpush");
  source.commit(from == End::Front ? "lpop" : "rpop", list.empty());
  call.effect("LMOVE", call.args[1], call.args[2], name_of(from), name_of(to));
}

template <bool Blocks>
void lmove(Call& call) {
  move<Blocks>(call, to_end(call.args[3]), to_end(call.args[4]));
}

template <bool Blocks>
void rpoplpush(Call& call) {
  move<Blocks>(call, End::Back, End::Front);
}

}  // namespace

void add_list_pop_commands(CommandTable& table) {
  constexpr CommandFlags kPops = kWrite | kBrief;
  constexpr CommandFlags kMoves = kWrite | kDenyOom | kBrief;
  constexpr KeyFlags kTaking = kTakenFrom.flags;
  constexpr KeySpec kTarget = key_at(2, kRW | kInsert);
  // clang-format off
  table.add(Group::List, {
    {.name = "lpop", .arity = -2, .flags = kQuickWrite, .keys = {kTakenFrom}, .members = kAllMembers,
     .since = "1.0.0", .syntax = "key [count:integer]", .summary = "Takes items off the front.",
     .handler = lpop<End::Front>},
    {.name = "rpop", .arity = -2, .flags = kQuickWrite, .keys = {kTakenFrom}, .members = kAllMembers,
     .since = "1.0.0", .syntax = "key [count:integer]", .summary = "Takes items off the back.",
     .handler = lpop<End::Back>},
    {.name = "blpop", .arity = -3, .flags = kPops | kBlocking, .keys = {key_range(1, -2, kTaking)},
     .members = kAllMembers, .since = "2.0.0", .syntax = "key... timeout:double",
     .summary = "Takes the front item of the first list that has one, or waits for one.",
     .handler = blpop<End::Front>},
    {.name = "brpop", .arity = -3, .flags = kPops | kBlocking, .keys = {key_range(1, -2, kTaking)},
     .members = kAllMembers, .since = "2.0.0", .syntax = "key... timeout:double",
     .summary = "Takes the back item of the first list that has one, or waits for one.",
     .handler = blpop<End::Back>},
    {.name = "lmpop", .arity = -4, .flags = kPops, .keys = {counted_keys(1, kTaking)},
     .members = kAllMembers, .since = "7.0.0",
     .syntax = "numkeys:integer key... <LEFT | RIGHT> [COUNT count:integer]",
     .summary = "Takes items off one end of the first list that has any.", .handler = lmpop<false>},
    {.name = "blmpop", .arity = -5, .flags = kPops | kBlocking, .keys = {counted_keys(2, kTaking)},
     .since = "7.0.0",
     .syntax = "timeout:double numkeys:integer key... <LEFT | RIGHT> [COUNT count:integer]",
     .summary = "As LMPOP, but waits for an item.", .handler = lmpop<true>},
    {.name = "lmove", .arity = 5, .flags = kMoves, .keys = {kTakenFrom, kTarget},
     .members = kAllMembers, .since = "6.2.0",
     .syntax = "source:key destination:key <LEFT | RIGHT> <LEFT | RIGHT>",
     .summary = "Moves an item from an end of one list to an end of another.",
     .handler = lmove<false>},
    {.name = "blmove", .arity = 6, .flags = kMoves | kBlocking, .keys = {kTakenFrom, kTarget},
     .members = kAllMembers, .since = "6.2.0",
     .syntax = "source:key destination:key <LEFT | RIGHT> <LEFT | RIGHT> timeout:double",
     .summary = "As LMOVE, but waits for an item.", .handler = lmove<true>},
    {.name = "rpoplpush", .arity = 3, .flags = kMoves, .keys = {kTakenFrom, kTarget},
     .members = kAllMembers, .since = "1.2.0", .syntax = "source:key destination:key",
     .summary = "The same as LMOVE with RIGHT LEFT.", .handler = rpoplpush<false>},
    {.name = "brpoplpush", .arity = 4, .flags = kMoves | kBlocking, .keys = {kTakenFrom, kTarget},
     .members = kAllMembers, .since = "2.2.0", .syntax = "source:key destination:key timeout:double",
     .summary = "The same as BLMOVE with RIGHT LEFT.", .handler = rpoplpush<true>},
  });
  // clang-format on
}

}  // namespace mayfly
