// Lists, but for the commands that take items off their ends.
#include "server/commands/collections/collections.hpp"
#include "server/commands/families.hpp"
#include "storage/types/list.hpp"

namespace mayfly {
namespace {

template <End At, bool MayCreate>
void push(Call& call) {
  Key key = call.modify(call.args[1], kList);
  List list(key);
  if (key || MayCreate) {
    for (const std::string_view item : call.args.subspan(2)) list.push(At, item);
    key.commit(At == End::Front ? "lpush" : "rpush");
  }
  call.reply.integer(list.size());
}

void llen(Call& call) {
  Key key = call.read(call.args[1], kList);
  call.reply.integer(List(key).size());
}

// Empty if there is no such item.
std::optional<size_t> to_rank(std::string_view text, const List& list) {
  const int64_t index = to_integer(text);
  const size_t rank = index < 0 ? list.size() + index : index;
  return rank < list.size() ? std::optional(rank) : std::nullopt;
}

void lindex(Call& call) {
  Key key = call.read(call.args[1], kList);
  const List list(key);
  const auto rank = key ? to_rank(call.args[2], list) : std::nullopt;
  rank ? call.reply.bulk(list.at(*rank)) : call.reply.null();
}

void lset(Call& call) {
  Key key = call.modify(call.args[1], kList);
  if (!key) fail("ERR no such key");
  List list(key);
  const auto rank = to_rank(call.args[2], list);
  if (!rank) fail("ERR index out of range");
  list.replace(*rank, call.args[3]);
  key.commit("lset");
  call.reply.ok();
}

void linsert(Call& call) {
  const bool goes_after = to_choice(call.args[2], "AFTER", "BEFORE");
  Key key = call.modify(call.args[1], kList);
  if (!key) return call.reply.integer(0);
  List list(key);
  size_t rank = 0;
  list.walk(End::Front, 0, list.size(),
            [&](std::string_view item) { return !same_bytes(item, call.args[3]) && ++rank > 0; });
  if (rank == list.size()) return call.reply.integer(-1);
  list.insert(goes_after ? rank + 1 : rank, call.args[4]);
  key.commit("linsert");
  call.reply.integer(list.size());
}

void lrange(Call& call) {
  const int64_t start = to_integer(call.args[2]);
  const int64_t stop = to_integer(call.args[3]);
  Key key = call.read(call.args[1], kList);
  const List list(key);
  const auto [first, count] = clamp_ranks(start, stop, list.size());
  call.reply.array(count);
  list.walk(End::Front, first, count, [&](std::string_view item) {
    call.reply.bulk(item);
    return true;
  });
}

void ltrim(Call& call) {
  const int64_t start = to_integer(call.args[2]);
  const int64_t stop = to_integer(call.args[3]);
  Key key = call.modify(call.args[1], kList);
  call.reply.ok();
  if (!key) return;
  List list(key);
  const auto [first, count] = clamp_ranks(start, stop, list.size());
  if (count > 0) {
    list.pop(End::Front, first);
    list.pop(End::Back, list.size() - count);
  }
  key.commit("ltrim", count == 0);
}

void lrem(Call& call) {
  const int64_t count = to_integer_between(call.args[2], -INT64_MAX, INT64_MAX);
  Key key = call.modify(call.args[1], kList);
  List list(key);
  const size_t removed = list.remove(call.args[3], count < 0 ? End::Back : End::Front,
                                     count == 0 ? SIZE_MAX : std::abs(count));
  if (removed > 0) key.commit("lrem", list.empty());
  call.reply.integer(removed);
}

struct PositionRequest {
  explicit PositionRequest(Options options) {
    const auto or_all = [](size_t number) { return number == 0 ? SIZE_MAX : number; };
    while (!options.done()) {
      if (options.take("RANK", 1)) {
        rank = to_integer_between(options.next(), -INT64_MAX, INT64_MAX);
        if (rank != 0) continue;
        fail(
            "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or "
            "use negative to start from the end of the list");
      } else if (options.take("COUNT", 1)) {
        count = or_all(to_count(options.next(), "ERR COUNT can't be negative"));
      } else if (options.take("MAXLEN", 1)) {
        reach = or_all(to_count(options.next(), "ERR MAXLEN can't be negative"));
      } else {
        fail_syntax();
      }
    }
  }

  int64_t rank = 1;
  std::optional<size_t> count;
  size_t reach = SIZE_MAX;
};

void lpos(Call& call) {
  const PositionRequest request(Options(call.args, 3));
  Key key = call.read(call.args[1], kList);
  const List list(key);
  const End from = request.rank < 0 ? End::Back : End::Front;
  int64_t to_skip = std::abs(request.rank) - 1;
  size_t distance = 0;
  std::vector<size_t> found;
  list.walk(from, 0, std::min(request.reach, list.size()), [&](std::string_view item) {
    ++distance;
    if (!same_bytes(item, call.args[2]) || to_skip-- > 0) return true;
    found.push_back(from == End::Front ? distance - 1 : list.size() - distance);
    return found.size() < request.count.value_or(1);
  });
  if (!request.count && found.empty()) return call.reply.null();
  if (request.count) call.reply.array(found.size());
  for (const size_t rank : found) call.reply.integer(rank);
}

}  // namespace

void add_list_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::List, {
    {.name = "lpush", .arity = -3, .flags = kQuickGrowth, .keys = {kAddedTo}, .members = kAllMembers,
     .since = "1.0.0", .syntax = "key element...", .summary = "Adds items at the front.",
     .handler = push<End::Front, true>},
    {.name = "rpush", .arity = -3, .flags = kQuickGrowth, .keys = {kAddedTo}, .members = kAllMembers,
     .since = "1.0.0", .syntax = "key element...", .summary = "Adds items at the back.",
     .handler = push<End::Back, true>},
    {.name = "lpushx", .arity = -3, .flags = kQuickGrowth, .keys = {kAddedTo},
     .members = kAllMembers, .since = "2.2.0", .syntax = "key element...",
     .summary = "As LPUSH, but only on a list that exists.", .handler = push<End::Front, false>},
    {.name = "rpushx", .arity = -3, .flags = kQuickGrowth, .keys = {kAddedTo},
     .members = kAllMembers, .since = "2.2.0", .syntax = "key element...",
     .summary = "As RPUSH, but only on a list that exists.", .handler = push<End::Back, false>},
    {.name = "llen", .arity = 2, .flags = kQuickRead, .keys = {kLookedAt}, .since = "1.0.0",
     .syntax = "key", .summary = "Counts the items.", .handler = llen},
    {.name = "lindex", .arity = 3, .flags = kReadOnly | kBrief, .keys = {kReadFrom},
     .members = kAllMembers, .since = "1.0.0", .syntax = "key index:integer",
     .summary = "Gives the item at an index.", .handler = lindex},
    {.name = "lset", .arity = 4, .flags = kWrite | kDenyOom | kBrief, .keys = {kUpdated},
     .members = kAllMembers, .since = "1.0.0", .syntax = "key index:integer element",
     .summary = "Replaces the item at an index.", .handler = lset},
    {.name = "linsert", .arity = 5, .flags = kWrite | kDenyOom, .keys = {kAddedTo},
     .members = kAllMembers, .since = "2.2.0", .syntax = "key <BEFORE | AFTER> pivot element",
     .summary = "Adds an item next to the first copy of another.", .handler = linsert},
    {.name = "lrange", .arity = 4, .flags = kReadOnly | kBrief, .keys = {kReadFrom},
     .members = kAllMembers, .since = "1.0.0", .syntax = "key start:integer stop:integer",
     .summary = "Lists the items in a range of indexes.", .handler = lrange},
    {.name = "ltrim", .arity = 4, .flags = kWrite, .keys = {kDeletedFrom}, .members = kAllMembers,
     .since = "1.0.0", .syntax = "key start:integer stop:integer",
     .summary = "Keeps only the items in a range of indexes.", .handler = ltrim},
    {.name = "lrem", .arity = 4, .flags = kWrite, .keys = {kDeletedFrom}, .members = kAllMembers,
     .since = "1.0.0", .syntax = "key count:integer element",
     .summary = "Removes copies of an item: from the back if the count is negative, or all if 0.",
     .handler = lrem},
    {.name = "lpos", .arity = -3, .flags = kReadOnly, .keys = {kReadFrom}, .members = kAllMembers,
     .since = "6.0.6",
     .syntax = "key element [RANK rank:integer] [COUNT num-matches:integer] [MAXLEN len:integer]",
     .summary = "Finds the indexes of an item.", .handler = lpos},
  });
  // clang-format on
}

}  // namespace mayfly
