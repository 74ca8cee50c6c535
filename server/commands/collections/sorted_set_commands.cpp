// Sorted sets, by the names of their members.
#include "server/commands/collections/scores.hpp"
#include "server/commands/families.hpp"
#include "server/commands/scan_request.hpp"
#include "storage/arena.hpp"
#include "storage/types/picks.hpp"

namespace mayfly {
namespace {

struct AddRequest {
  AddRequest(Arguments arguments, bool always_increments) : increments(always_increments) {
    Options options(arguments, 2);
    const auto take = [&](std::string_view name, bool& flag) {
      return options.take(name) && (flag = true);
    };
    while (take("NX", if_new) || take("XX", if_known) || take("GT", if_greater) ||
           take("LT", if_less) || take("CH", counts_changes) || take("INCR", increments)) {
    }
    pairs = options.rest();
    if (pairs.empty() || pairs.size() % 2 != 0) fail_syntax();
    if (if_new && if_known) fail("ERR XX and NX options at the same time are not compatible");
    if (int{if_new} + int{if_greater} + int{if_less} > 1) {
      fail("ERR GT, LT, and/or NX options at the same time are not compatible");
    }
    if (increments && pairs.size() > 2) {
      fail("ERR INCR option supports a single increment-element pair");
    }
    first_score = to_double(pairs[0]);
    for (size_t i = 2; i < pairs.size(); i += 2) later_scores.push_back(to_double(pairs[i]));
  }

  // What the member of the pair at `index` is to have. Nothing, if a condition rules that out.
  std::optional<double> new_score(size_t index, std::optional<double> current) const {
    double score = index == 0 ? first_score : later_scores[index / 2 - 1];
    if (current ? if_new : if_known) return std::nullopt;
    if (!current) return score;
    if (increments) score += *current;
    if (std::isnan(score)) {
      fail("ERR resulting score is not a number (NaN)");
    }
    if ((if_greater && score <= *current) || (if_less && score >= *current)) return std::nullopt;
    return score;
  }

  bool if_new = false;
  bool if_known = false;
  bool if_greater = false;
  bool if_less = false;
  bool counts_changes = false;
  bool increments;
  Arguments pairs;
  double first_score;  // Apart, so that a single pair allocates nothing.
  std::vector<double> later_scores;
};

template <bool Increments>
void zadd(Call& call) {
  const AddRequest request(call.args, Increments);
  Key key = call.modify(call.args[1], kSortedSet);
  SortedSet set(key);
  size_t added = 0;
  size_t moved = 0;
  std::optional<double> score;
  for (size_t i = 0; i < request.pairs.size(); i += 2) {
    const SortedSet::Slot slot = set.find(request.pairs[i + 1]);
    score = request.new_score(i, slot.score);
    if (!score || score == slot.score) continue;
    ++(slot.score ? moved : added);
    set.put(slot, *score);
  }
  if (added + moved > 0) key.commit(request.increments ? "zincr" : "zadd");
  if (!request.increments) return call.reply.integer(added + (request.counts_changes ? moved : 0));
  score ? call.reply.decimal(*score) : call.reply.null();
}

void zrem(Call& call) {
  Key key = call.modify(call.args[1], kSortedSet);
  SortedSet set(key);
  size_t removed = 0;
  for (const std::string_view name : call.args.subspan(2)) {
    removed += set.erase(set.find(name)) ? 1 : 0;
  }
  if (removed > 0) key.commit("zrem", set.empty());
  call.reply.integer(removed);
}

void zcard(Call& call) {
  Key key = call.glance(call.args[1], kSortedSet);
  call.reply.integer(SortedSet(key).size());
}

template <bool Many>
void zscore(Call& call) {
  Key key = call.glance(call.args[1], kSortedSet);
  if (Many) call.reply.array(call.args.size() - 2);
  for (const std::string_view name : call.args.subspan(2)) {
    const std::optional<double> score = SortedSet(key).find(name).score;
    score ? call.reply.decimal(*score) : call.reply.null();
  }
}

template <bool Reverse>
void zrank(Call& call) {
  if (call.args.size() > 4) fail_arity(call.command.name);
  Options options(call.args, 3);
  const bool with_score = options.take("WITHSCORE");
  options.expect_done();

  Key key = call.read(call.args[1], kSortedSet);
  const SortedSet set(key);
  const SortedSet::Slot slot = set.find(call.args[2]);
  if (!slot.score) return with_score ? call.reply.null_array() : call.reply.null();
  if (with_score) call.reply.array(2);
  const size_t rank = set.rank_of(slot);
  call.reply.integer(Reverse ? set.size() - 1 - rank : rank);
  if (with_score) call.reply.decimal(*slot.score);
}

void zrandmember(Call& call) {
  std::optional<PickRequest> request;
  if (call.args.size() > 2) request.emplace(call.args.subspan(2), "WITHSCORES");
  Key key = call.read(call.args[1], kSortedSet);
  const SortedSet set(key);
  if (!request && !key) return call.reply.null();

  const int64_t count = request ? request->count : 1;
  const bool paired = request && request->paired;
  if (request) request->check_size(call, key, set.size());
  if (request) begin_items(call.reply, picks_among(set.size(), count), paired);
  const auto reply = [&](const Scored& member) { reply_member(call.reply, member, paired); };
  pick_ranks(key.arena().random, set.size(), count,
             [&](size_t rank) { set.walk({rank, 1}, false, reply); });
}

void zscan(Call& call) {
  const uint64_t cursor = to_cursor(call.args[2]);
  Key key = call.browse(call.args[1], kSortedSet);
  std::vector<Scored> members;
  uint64_t next = 0;
  if (key) {
    const ScanOptions options(Options(call.args, 3), ScanOptions::Subject::Members);
    members.reserve(32);
    next = SortedSet(key).scan(cursor, options.count, [&](const Scored& member) {
      if (options.matches(member.name)) members.push_back(member);
    });
  }
  reply_cursor(call.reply, next);
  call.reply.array(2 * members.size());
  for (const Scored& member : members) call.reply.bulks(member.name, DoubleText(member.score));
}

}  // namespace

void add_sorted_set_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::SortedSet, {
    {.name = "zadd", .arity = -4, .flags = kQuickGrowth, .keys = {kUpdated}, .members = {-1},
     .since = "1.2.0",
     .syntax = "key [<NX | XX>] [<GT | LT>] [CH] [INCR] (score:double member)...",
     .summary = "Adds members, or changes their scores.", .handler = zadd<false>},
    {.name = "zincrby", .arity = 4, .flags = kQuickGrowth, .keys = {kReadAndUpdated},
     .members = {3}, .since = "1.2.0", .syntax = "key increment:integer member",
     .summary = "Adds to a member's score.", .handler = zadd<true>},
    {.name = "zrem", .arity = -3, .flags = kQuickWrite, .keys = {kDeletedFrom}, .members = {2},
     .since = "1.2.0", .syntax = "key member...", .summary = "Removes members.", .handler = zrem},
    {.name = "zcard", .arity = 2, .flags = kQuickRead, .keys = {kLookedAt}, .since = "1.2.0",
     .syntax = "key", .summary = "Counts the members.", .handler = zcard},
    {.name = "zscore", .arity = 3, .flags = kQuickRead, .keys = {kReadFrom}, .members = {2},
     .since = "1.2.0", .syntax = "key member", .summary = "Gives a member's score.",
     .handler = zscore<false>},
    {.name = "zmscore", .arity = -3, .flags = kQuickRead, .keys = {kReadFrom}, .members = {2},
     .since = "6.2.0", .syntax = "key member...", .summary = "Gives the scores of several members.",
     .handler = zscore<true>},
    {.name = "zrank", .arity = -3, .flags = kQuickRead, .keys = {kReadFrom}, .members = {2, 2},
     .since = "2.0.0", .syntax = "key member [WITHSCORE]",
     .summary = "Counts the members that sort before one.", .handler = zrank<false>},
    {.name = "zrevrank", .arity = -3, .flags = kQuickRead, .keys = {kReadFrom}, .members = {2, 2},
     .since = "2.0.0", .syntax = "key member [WITHSCORE]",
     .summary = "Counts the members that sort after one.", .handler = zrank<true>},
    {.name = "zrandmember", .arity = -2, .flags = kReadOnly | kBrief, .keys = {kReadFrom},
     .members = kAllMembers, .tips = kVaryingOutput, .since = "6.2.0",
     .syntax = "key [(count:integer [WITHSCORES])]",
     .summary = "Picks members at random. A negative count allows repeats.",
     .handler = zrandmember},
    {.name = "zscan", .arity = -3, .flags = kReadOnly, .keys = {kReadFrom},
     .members = kAllMembers, .tips = kVaryingOutput,
     .since = "2.8.0", .syntax = "key cursor:integer [MATCH pattern:pattern] [COUNT count:integer]",
     .summary = "Lists members a few at a time.", .handler = zscan},
  });
  // clang-format on
}

}  // namespace mayfly
