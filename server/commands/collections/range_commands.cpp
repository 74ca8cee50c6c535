// Sorted sets, by ranges of rank, score or name. Each range comes down to a run of ranks.
#include <cmath>
#include <cstdlib>

#include "server/commands/collections/scores.hpp"
#include "server/commands/families.hpp"
#include "storage/draft.hpp"
#include "storage/types/builder.hpp"

namespace mayfly {
namespace {

enum class By { Rank, Score, Name };

// Here Redis takes whatever strtod() takes whole: nothing at all is 0, and an overflow infinity.
Cut to_score_cut(std::string_view text, bool is_upper) {
  const bool is_open = text.starts_with('(');
  text.remove_prefix(is_open ? 1 : 0);
  std::optional<double> score = parse_double(text);
  if (!score) {
    const std::string terminated(text);
    char* stop = nullptr;
    score = std::strtod(terminated.c_str(), &stop);
    if (*stop != '\0' || std::isnan(*score)) fail("ERR min or max is not a float");
  }
  return {.score = score, .after = is_open != is_upper};
}

Cut to_name_cut(std::string_view text, bool is_upper) {
  if (text == "-" || text == "+") return {.after = text == "+"};
  if (!text.starts_with('(') && !text.starts_with('[')) {
    fail("ERR min or max not valid string range item");
  }
  return {.name = text.substr(1), .after = text.starts_with('(') != is_upper};
}

class Range {
 public:
  // In reverse, ranks count from the highest member, and the upper cut comes first.
  Range(By by, Arguments ends, bool reverse = false) : by_(by), reverse_(reverse) {
    if (by == By::Rank) {
      start_ = to_integer(ends[0]);
      stop_ = to_integer(ends[1]);
    } else {
      const auto to_cut = by == By::Score ? to_score_cut : to_name_cut;
      low_ = to_cut(ends[reverse ? 1 : 0], false);
      high_ = to_cut(ends[reverse ? 0 : 1], true);
    }
  }

  Ranks in(const SortedSet& set) const {
    if (by_ != By::Rank) return set.between(low_, high_);
    const auto [first, count] = clamp_ranks(start_, stop_, set.size());
    return {reverse_ ? set.size() - first - count : first, count};
  }

 private:
  By by_;
  bool reverse_;
  int64_t start_ = 0;
  int64_t stop_ = 0;
  Cut low_;
  Cut high_;
};

// ZRANGE's options. Its older relatives come with the kind of range and the direction settled.
struct Query {
  std::optional<By> by;
  std::optional<bool> reverse;
  bool with_scores = false;
  int64_t offset = 0;
  int64_t limit = -1;

  // `arguments` start with the two ends.
  Range parse(Arguments arguments, bool may_have_scores) {
    for (Options options(arguments, 2); !options.done();) {
      if (may_have_scores && options.take("WITHSCORES")) {
        with_scores = true;
      } else if (options.take("LIMIT", 2)) {
        offset = to_integer(options.next());
        limit = to_integer(options.next());
      } else if (!reverse && options.take("REV")) {
        reverse = true;
      } else if (!by && options.take("BYSCORE")) {
        by = By::Score;
      } else if (!by && options.take("BYLEX")) {
        by = By::Name;
      } else {
        fail_syntax();
      }
    }
    by = by.value_or(By::Rank);
    reverse = reverse.value_or(false);
    if (by == By::Rank && limit != -1) {
      fail("ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
    }
    if (by == By::Name && with_scores) {
      fail("ERR syntax error, WITHSCORES not supported in combination with BYLEX");
    }
    return {*by, arguments, *reverse};
  }

  // A negative offset skips all, and a negative limit is none.
  Ranks limited(Ranks ranks) const {
    if (by == By::Rank) return ranks;
    const size_t skipped = std::min<size_t>(offset, ranks.count);
    const size_t count = std::min<size_t>(limit, ranks.count - skipped);
    return {ranks.first + (*reverse ? ranks.count - skipped - count : skipped), count};
  }
};

void list_range(Call& call, Query query) {
  const Range range = query.parse(call.args.subspan(2), true);
  Key key = call.read(call.args[1], kSortedSet);
  const SortedSet set(key);
  const Ranks ranks = query.limited(range.in(set));
  begin_items(call.reply, ranks.count, query.with_scores);
  set.walk(ranks, *query.reverse,
           [&](const Scored& member) { reply_member(call.reply, member, query.with_scores); });
}

void zrange(Call& call) {
  list_range(call, {});
}

template <By Kind, bool Reverse>
void zrange_by(Call& call) {
  list_range(call, {Kind, Reverse});
}

void zrangestore(Call& call) {
  Query query;
  const Range range = query.parse(call.args.subspan(3), false);
  Key source = call.read(call.args[2], kSortedSet);
  const SortedSet set(source);
  const Ranks ranks = query.limited(range.in(set));

  Draft draft(call.keyspace);
  Builder result(draft.key(), kSortedSet, ranks.count);
  set.walk(ranks, false, [&](const Scored& member) { result.append(member); });
  result.finish();
  Key target = call.database.write(call.args[1]);
  draft.store_as(target, "zrangestore");
  call.reply.integer(ranks.count);
}

template <By Kind>
void count_range(Call& call) {
  const Range range(Kind, call.args.subspan(2));
  Key key = call.read(call.args[1], kSortedSet);
  call.reply.integer(range.in(SortedSet(key)).count);
}

template <By Kind>
void remove_range(Call& call) {
  const Range range(Kind, call.args.subspan(2));
  Key key = call.modify(call.args[1], kSortedSet);
  SortedSet set(key);
  const Ranks ranks = range.in(set);
  call.reply.integer(ranks.count);
  if (ranks.count == 0) return;
  const bool takes_all = ranks.count == set.size();  // Then the trash frees it, in slices.
  if (!takes_all) set.erase(ranks);
  key.commit(call.command.name, takes_all);
}

}  // namespace

void add_range_commands(CommandTable& table) {
  constexpr CommandFlags kLists = kReadOnly | kBrief;
  // clang-format off
  table.add(Group::SortedSet, {
    {.name = "zrange", .arity = -4, .flags = kLists, .keys = {kReadFrom}, .members = kAllMembers,
     .since = "1.2.0",
     .syntax = "key start stop [<BYSCORE | BYLEX>] [REV] [LIMIT (offset:integer count:integer)]"
               " [WITHSCORES]",
     .summary = "Lists the members in a range of ranks, scores or names.", .handler = zrange},
    {.name = "zrangestore", .arity = -5, .flags = kWrite | kDenyOom,
     .keys = {kOverwritten, key_at(2, kRO | kAccess)}, .since = "6.2.0",
     .syntax = "destination:key source:key min max [<BYSCORE | BYLEX>] [REV]"
               " [LIMIT (offset:integer count:integer)]",
     .summary = "Stores what ZRANGE lists.", .handler = zrangestore},
    {.name = "zrevrange", .arity = -4, .flags = kLists, .keys = {kReadFrom}, .members = kAllMembers,
     .since = "1.2.0", .syntax = "key start:integer stop:integer [WITHSCORES]",
     .summary = "The same as ZRANGE with REV.", .handler = zrange_by<By::Rank, true>},
    {.name = "zrangebyscore", .arity = -4, .flags = kLists, .keys = {kReadFrom},
     .members = kAllMembers, .since = "1.0.5",
     .syntax = "key min:double max:double [WITHSCORES] [LIMIT (offset:integer count:integer)]",
     .summary = "The same as ZRANGE with BYSCORE.", .handler = zrange_by<By::Score, false>},
    {.name = "zrevrangebyscore", .arity = -4, .flags = kLists, .keys = {kReadFrom},
     .members = kAllMembers, .since = "2.2.0",
     .syntax = "key max:double min:double [WITHSCORES] [LIMIT (offset:integer count:integer)]",
     .summary = "The same as ZRANGE with BYSCORE and REV.", .handler = zrange_by<By::Score, true>},
    {.name = "zrangebylex", .arity = -4, .flags = kLists, .keys = {kReadFrom},
     .members = kAllMembers, .since = "2.8.9",
     .syntax = "key min max [LIMIT (offset:integer count:integer)]",
     .summary = "The same as ZRANGE with BYLEX.", .handler = zrange_by<By::Name, false>},
    {.name = "zrevrangebylex", .arity = -4, .flags = kLists, .keys = {kReadFrom},
     .members = kAllMembers, .since = "2.8.9",
     .syntax = "key max min [LIMIT (offset:integer count:integer)]",
     .summary = "The same as ZRANGE with BYLEX and REV.", .handler = zrange_by<By::Name, true>},
    {.name = "zcount", .arity = 4, .flags = kQuickRead, .keys = {kReadFrom}, .members = kAllMembers,
     .since = "2.0.0", .syntax = "key min:double max:double",
     .summary = "Counts the members in a range of scores.", .handler = count_range<By::Score>},
    {.name = "zlexcount", .arity = 4, .flags = kQuickRead, .keys = {kReadFrom},
     .members = kAllMembers, .since = "2.8.9", .syntax = "key min max",
     .summary = "Counts the members in a range of names.", .handler = count_range<By::Name>},
    {.name = "zremrangebyrank", .arity = 4, .flags = kWrite, .keys = {kDeletedFrom},
     .members = kAllMembers, .since = "2.0.0", .syntax = "key start:integer stop:integer",
     .summary = "Removes the members in a range of ranks.", .handler = remove_range<By::Rank>},
    {.name = "zremrangebyscore", .arity = 4, .flags = kWrite, .keys = {kDeletedFrom},
     .members = kAllMembers, .since = "1.2.0", .syntax = "key min:double max:double",
     .summary = "Removes the members in a range of scores.", .handler = remove_range<By::Score>},
    {.name = "zremrangebylex", .arity = 4, .flags = kWrite, .keys = {kDeletedFrom},
     .members = kAllMembers, .since = "2.8.9", .syntax = "key min max",
     .summary = "Removes the members in a range of names.", .handler = remove_range<By::Name>},
  });
  // clang-format on
}

}  // namespace mayfly
