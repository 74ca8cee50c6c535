#include <algorithm>

#include "server/commands/collections/algebra.hpp"
#include "server/commands/collections/scores.hpp"
#include "server/commands/families.hpp"
#include "storage/draft.hpp"
#include "storage/types/builder.hpp"

namespace mayfly {
namespace {

using enum Operation;

constexpr std::string_view kNegativeLimit = "ERR LIMIT can't be negative";

size_t to_limit(std::string_view text) {
  const size_t limit = to_count(text, kNegativeLimit);
  return limit == 0 ? SIZE_MAX : limit;
}

Combination of_sets(const Call& call, Operation operation, Arguments names) {
  Combination combination{operation};
  combination.operands.reserve(names.size());
  for (const std::string_view name : names) {
    combination.operands.push_back({call.read(name, ValueType::Set)});
  }
  return combination;
}

template <Operation Kind>
void combine_sets(Call& call) {
  const std::vector<Scored> members = of_sets(call, Kind, call.args.subspan(1)).evaluate();
  call.reply.set(members.size());
  for (const Scored& member : members) call.reply.bulk(member.name);
}

template <Operation Kind>
void store_sets(Call& call) {
  const std::vector<Scored> members = of_sets(call, Kind, call.args.subspan(2)).evaluate();
  Draft draft(call.keyspace);
  Builder result(draft.key(), kSet, members.size());
  for (const Scored& member : members) result.add(Member{member.name});
  result.finish();
  Key target = call.database.write(call.args[1]);
  draft.store_as(target, call.command.name);
  call.reply.integer(members.size());
}

void sintercard(Call& call) {
  Options options(call.args, 1);
  const size_t count =
      to_integer_between(options.next(), 1, INT64_MAX, "ERR numkeys should be greater than 0");
  if (count > options.rest().size()) {
    fail("ERR Number of keys can't be greater than number of args");
  }
  const Arguments names = options.next(count);
  size_t limit = SIZE_MAX;
  while (options.take("LIMIT", 1)) limit = to_limit(options.next());
  options.expect_done();

  Combination combination = of_sets(call, Intersection, names);
  combination.limit = limit;
  call.reply.integer(combination.evaluate().size());
}

// Takes `numkeys key...`.
Combination of_sorted_sets(const Call& call, Operation operation, Options& options) {
  const int64_t count = to_integer(options.next());
  if (count < 1) fail("ERR at least 1 input key is needed for '{}' command", call.command.name);
  Combination combination{operation};
  for (const std::string_view name : options.next(count)) {
    const Key key = call.database.read(name);
    if (key && key.type() != ValueType::Set) Call::check(key, ValueType::SortedSet);
    combination.operands.push_back({key});
  }
  return combination;
}

// Takes WEIGHTS or AGGREGATE if one is next.
bool take_scoring(Combination& combination, Options& options) {
  if (combination.operation == Difference) return false;
  if (options.take("WEIGHTS", combination.operands.size())) {
    for (Operand& operand : combination.operands) {
      operand.weight = to_double(options.next(), "ERR weight value is not a float");
    }
    return true;
  }
  if (!options.take("AGGREGATE", 1)) return false;
  constexpr std::string_view kNames[] = {"SUM", "MIN", "MAX", "COUNT"};
  const auto* const name =
      std::ranges::find_if(kNames, [&](std::string_view each) { return options.take(each); });
  if (name == std::end(kNames)) fail_syntax();
  combination.aggregate = static_cast<Aggregate>(name - kNames);
  return true;
}

std::vector<Scored> in_order(std::vector<Scored> members) {
  std::sort(members.begin(), members.end());
  return members;
}

template <Operation Kind>
void combine_sorted_sets(Call& call) {
  Options options(call.args, 1);
  Combination combination = of_sorted_sets(call, Kind, options);
  bool with_scores = false;
  while (!options.done()) {
    if (take_scoring(combination, options)) continue;
    if (!options.take("WITHSCORES")) fail_syntax();
    with_scores = true;
  }
  const std::vector<Scored> members = in_order(combination.evaluate());
  begin_items(call.reply, members.size(), with_scores);
  for (const Scored& member : members) reply_member(call.reply, member, with_scores);
}

template <Operation Kind>
void store_sorted_sets(Call& call) {
  Options options(call.args, 2);
  Combination combination = of_sorted_sets(call, Kind, options);
  while (take_scoring(combination, options)) {
  }
  options.expect_done();

  const std::vector<Scored> members = in_order(combination.evaluate());
  Draft draft(call.keyspace);
  Builder result(draft.key(), kSortedSet, members.size());
  for (const Scored& member : members) result.append(member);
  result.finish();
  Key target = call.database.write(call.args[1]);
  draft.store_as(target, call.command.name);
  call.reply.integer(members.size());
}

void zintercard(Call& call) {
  Options options(call.args, 1);
  Combination combination = of_sorted_sets(call, Intersection, options);
  while (options.take("LIMIT", 1)) combination.limit = to_limit(options.next());
  options.expect_done();
  call.reply.integer(combination.evaluate().size());
}

}  // namespace

void add_algebra_commands(CommandTable& table) {
  constexpr CommandFlags kStores = kWrite | kDenyOom;
  constexpr KeyFlags kSource = kRO | kAccess;
  constexpr KeySpec kAll = key_range(1, -1, kSource);
  constexpr KeySpec kOthers = key_range(2, -1, kSource);
  constexpr std::string_view kCounting = "numkeys:integer key... [LIMIT limit:integer]";
  constexpr std::string_view kScoring =
      "numkeys:integer key... [WEIGHTS weight:integer...]"
      " [AGGREGATE <SUM | MIN | MAX | COUNT>] [WITHSCORES]";
  constexpr std::string_view kStoring =
      "destination:key numkeys:integer key..."
      " [WEIGHTS weight:integer...]"
      " [AGGREGATE <SUM | MIN | MAX | COUNT>]";
  // clang-format off
  table.add(Group::Set, {
    {.name = "sunion", .arity = -2, .flags = kReadOnly, .keys = {kAll}, .tips = kVaryingOrder,
     .since = "1.0.0", .syntax = "key...", .summary = "Lists what is in any of the sets.",
     .handler = combine_sets<Union>},
    {.name = "sinter", .arity = -2, .flags = kReadOnly, .keys = {kAll}, .tips = kVaryingOrder,
     .since = "1.0.0", .syntax = "key...", .summary = "Lists what is in all of the sets.",
     .handler = combine_sets<Intersection>},
    {.name = "sdiff", .arity = -2, .flags = kReadOnly, .keys = {kAll}, .tips = kVaryingOrder,
     .since = "1.0.0", .syntax = "key...", .summary = "Lists what is in the first set alone.",
     .handler = combine_sets<Difference>},
    {.name = "sunionstore", .arity = -3, .flags = kStores, .keys = {kOverwritten, kOthers},
     .since = "1.0.0", .syntax = "destination:key key...", .summary = "Stores what SUNION lists.",
     .handler = store_sets<Union>},
    {.name = "sinterstore", .arity = -3, .flags = kStores, .keys = {kOverwritten, kOthers},
     .since = "1.0.0", .syntax = "destination:key key...", .summary = "Stores what SINTER lists.",
     .handler = store_sets<Intersection>},
    {.name = "sdiffstore", .arity = -3, .flags = kStores, .keys = {kOverwritten, kOthers},
     .since = "1.0.0", .syntax = "destination:key key...", .summary = "Stores what SDIFF lists.",
     .handler = store_sets<Difference>},
    {.name = "sintercard", .arity = -3, .flags = kReadOnly, .keys = {counted_keys(1, kSource)},
     .since = "7.0.0", .syntax = kCounting, .summary = "Counts what SINTER lists, up to a limit.",
     .handler = sintercard},
  });
  table.add(Group::SortedSet, {
    {.name = "zunion", .arity = -3, .flags = kReadOnly, .keys = {counted_keys(1, kSource)},
     .since = "6.2.0", .syntax = kScoring,
     .summary = "Lists what is in any of the sets, with their scores combined.",
     .handler = combine_sorted_sets<Union>},
    {.name = "zinter", .arity = -3, .flags = kReadOnly, .keys = {counted_keys(1, kSource)},
     .since = "6.2.0", .syntax = kScoring,
     .summary = "Lists what is in all of the sets, with their scores combined.",
     .handler = combine_sorted_sets<Intersection>},
    {.name = "zdiff", .arity = -3, .flags = kReadOnly, .keys = {counted_keys(1, kSource)},
     .since = "6.2.0", .syntax = "numkeys:integer key... [WITHSCORES]",
     .summary = "Lists what is in the first set alone.",
     .handler = combine_sorted_sets<Difference>},
    {.name = "zunionstore", .arity = -4, .flags = kStores,
     .keys = {kOverwritten, counted_keys(2, kSource)}, .since = "2.0.0", .syntax = kStoring,
     .summary = "Stores what ZUNION lists.", .handler = store_sorted_sets<Union>},
    {.name = "zinterstore", .arity = -4, .flags = kStores,
     .keys = {kOverwritten, counted_keys(2, kSource)}, .since = "2.0.0", .syntax = kStoring,
     .summary = "Stores what ZINTER lists.", .handler = store_sorted_sets<Intersection>},
    {.name = "zdiffstore", .arity = -4, .flags = kStores,
     .keys = {kOverwritten, counted_keys(2, kSource)}, .since = "6.2.0",
     .syntax = "destination:key numkeys:integer key...", .summary = "Stores what ZDIFF lists.",
     .handler = store_sorted_sets<Difference>},
    {.name = "zintercard", .arity = -3, .flags = kReadOnly, .keys = {counted_keys(1, kSource)},
     .since = "7.0.0", .syntax = kCounting, .summary = "Counts what ZINTER lists, up to a limit.",
     .handler = zintercard},
  });
  // clang-format on
}

}  // namespace mayfly
