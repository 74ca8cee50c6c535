#include <algorithm>

#include "server/commands/families.hpp"
#include "server/commands/geo/notation.hpp"
#include "server/commands/geo/search_request.hpp"
#include "server/commands/scratch.hpp"
#include "server/dispatch/call.hpp"
#include "storage/draft.hpp"
#include "storage/types/builder.hpp"

namespace mayfly {
namespace {

using geo::SearchRequest;
using geo::SearchSyntax;

struct Match {
  Scored member;
  double meters;
  size_t sequence;  // Breaks ties, so that a replay keeps the same members.
};

using Matches = std::pmr::vector<Match>;

// A walk cannot be stopped, so a search that may end early takes short ones.
void find_matches(const SortedSet& set, const SearchRequest& request, Matches& matches) {
  constexpr size_t kShortWalk = 32;
  const size_t enough = request.takes_any ? request.limit : SIZE_MAX;
  const geo::Area area(*request.centre, *request.outline);
  for (const auto [low, high] : area.spans()) {
    for (Ranks left = set.between({low}, {high}); left.count > 0;) {
      const size_t count = std::min(left.count, std::max(enough - matches.size(), kShortWalk));
      set.walk({left.first, count}, false, [&](const Scored& member) {
        if (matches.size() == enough) return;
        if (const auto meters = area.meters_to(member.score)) {
          matches.push_back({member, *meters, matches.size()});
        }
      });
      if (matches.size() == enough) return;
      left = {left.first + count, left.count - count};
    }
  }
}

void sort_and_limit(const SearchRequest& request, Matches& matches) {
  if (request.order == SearchRequest::Order::AsFound) return;
  const bool is_ascending = request.order == SearchRequest::Order::NearestFirst;
  const auto precedes = [=](const Match& a, const Match& b) {
    return a.meters != b.meters ? (a.meters < b.meters) == is_ascending : a.sequence < b.sequence;
  };
  if (request.limit < matches.size()) {
    const auto end = matches.begin() + static_cast<ptrdiff_t>(request.limit);
    std::nth_element(matches.begin(), end, matches.end(), precedes);
    matches.erase(end, matches.end());
  }
  std::sort(matches.begin(), matches.end(), precedes);
}

void reply_matches(ReplyWriter& reply, const SearchRequest& request, const Matches& matches) {
  const size_t details = request.detail_count();
  reply.array(matches.size());
  for (const Match& match : matches) {
    if (details > 0) reply.array(1 + details);
    reply.bulk(match.member.name);
    if (request.with_distance) geo::reply_distance(reply, match.meters / request.unit_meters);
    if (request.with_hash) reply.integer(static_cast<int64_t>(match.member.score));
    if (request.with_position) geo::reply_position(reply, geo::position_of(match.member.score));
  }
}

void store_matches(Call& call, const SearchRequest& request, Matches& matches, Event event) {
  if (request.stores_distance) {
    for (Match& match : matches) match.member.score = match.meters / request.unit_meters;
  }
  std::ranges::sort(matches, std::less{}, &Match::member);
  Draft draft(call.keyspace);
  Builder result(draft.key(), ValueType::SortedSet, matches.size());
  for (const Match& match : matches) result.append(match.member);
  result.finish();
  Key target = call.database.write(*request.target);
  draft.store_as(target, event);
  call.reply.integer(matches.size());
}

void search(Call& call, SearchSyntax syntax) {
  Key source = call.read(call.args[syntax.source_index()], ValueType::SortedSet);
  const SearchRequest request(syntax, call.args, source);

  Scratch scratch;
  auto matches = scratch.list<Match>(256);
  if (source) find_matches(SortedSet(source), request, matches);
  sort_and_limit(request, matches);
  if (!request.target) return reply_matches(call.reply, request, matches);
  store_matches(call, request, matches,
                syntax.has_shape_options() ? "geosearchstore" : "georadiusstore");
}

Handler search_from(SearchSyntax::Centre centre, bool can_store) {
  return [=](Call& call) { search(call, {centre, can_store}); };
}

// The last STORE or STOREDIST counts, and the key after one may be spelt like either.
template <size_t FirstOption, bool OfDistances>
KeySpec::Positions find_target(Arguments arguments) {
  KeySpec::Positions found;
  for (size_t i = FirstOption; i + 1 < arguments.size(); ++i) {
    const bool is_of_distances = is_keyword(arguments[i], "STOREDIST");
    if (!is_of_distances && !is_keyword(arguments[i], "STORE")) continue;
    ++i;
    if (is_of_distances == OfDistances) found = {i, i + 1};
  }
  return found;
}

constexpr KeySpec kSource = key_at(1, kRO | kAccess);

template <size_t FirstOption>
std::vector<KeySpec> source_and_targets() {
  return {kSource,
          keys_after("STORE", FirstOption, 0, kOW | kUpdate, find_target<FirstOption, false>),
          keys_after("STOREDIST", FirstOption, 0, kOW | kUpdate, find_target<FirstOption, true>)};
}

}  // namespace

#define MAYFLY_UNIT " <M | KM | FT | MI>"
#define MAYFLY_COUNT " [(COUNT count:integer [ANY])]"
#define MAYFLY_DETAILS " [WITHCOORD] [WITHDIST] [WITHHASH]"
#define MAYFLY_RADIUS " radius:double" MAYFLY_UNIT MAYFLY_DETAILS MAYFLY_COUNT " [<ASC | DESC>]"
#define MAYFLY_STORE " [<STORE storekey:key | STOREDIST storedistkey:key>]"
#define MAYFLY_AREA                                                                           \
  " <FROMMEMBER member | FROMLONLAT (longitude:double latitude:double)>"                      \
  " <(BYRADIUS radius:double" MAYFLY_UNIT ") | (BYBOX width:double height:double" MAYFLY_UNIT \
  ")> [<ASC | DESC>]" MAYFLY_COUNT

void add_geo_search_commands(CommandTable& table) {
  using enum SearchSyntax::Centre;
  constexpr CommandFlags kStores = kWrite | kDenyOom;
  // clang-format off
  table.add(Group::Geo, {
    {.name = "geosearch", .arity = -7, .flags = kReadOnly, .keys = {kSource}, .since = "6.2.0",
     .syntax = "key" MAYFLY_AREA MAYFLY_DETAILS,
     .summary = "Finds the members within a circle or a box.",
     .handler = search_from(Option, false)},
    {.name = "geosearchstore", .arity = -8, .flags = kStores,
     .keys = {key_at(1, kOW | kUpdate), key_at(2, kRO | kAccess)}, .since = "6.2.0",
     .syntax = "destination:key source:key" MAYFLY_AREA " [STOREDIST]",
     .summary = "Stores the members within a circle or a box.",
     .handler = search_from(Option, true)},
    {.name = "georadius", .arity = -6, .flags = kStores, .keys = source_and_targets<6>(),
     .since = "3.2.0", .syntax = "key longitude:double latitude:double" MAYFLY_RADIUS MAYFLY_STORE,
     .summary = "Finds or stores the members near a position.",
     .handler = search_from(Position, true)},
    {.name = "georadius_ro", .arity = -6, .flags = kReadOnly, .keys = {kSource}, .since = "3.2.10",
     .syntax = "key longitude:double latitude:double" MAYFLY_RADIUS,
     .summary = "Finds the members near a position.", .handler = search_from(Position, false)},
    {.name = "georadiusbymember", .arity = -5, .flags = kStores, .keys = source_and_targets<5>(),
     .since = "3.2.0", .syntax = "key member" MAYFLY_RADIUS MAYFLY_STORE,
     .summary = "Finds or stores the members near one of them.",
     .handler = search_from(Member, true)},
    {.name = "georadiusbymember_ro", .arity = -5, .flags = kReadOnly, .keys = {kSource},
     .since = "3.2.10", .syntax = "key member" MAYFLY_RADIUS,
     .summary = "Finds the members near one of them.", .handler = search_from(Member, false)},
  });
  // clang-format on
}

}  // namespace mayfly
