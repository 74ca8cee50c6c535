#include "server/commands/arguments.hpp"
#include "server/commands/families.hpp"
#include "server/commands/geo/area.hpp"
#include "server/commands/geo/notation.hpp"
#include "server/commands/scratch.hpp"
#include "server/dispatch/call.hpp"
#include "storage/types/sorted_set.hpp"

namespace mayfly {
namespace {

struct AddOptions {
  bool only_new = false;
  bool only_existing = false;
  bool counts_moves = false;

  explicit AddOptions(Options& options) {
    for (;;) {
      if (options.take("NX")) {
        only_new = true;
      } else if (options.take("XX")) {
        only_existing = true;
      } else if (options.take("CH")) {
        counts_moves = true;
      } else {
        break;
      }
    }
    if (only_new && only_existing) fail_syntax();
  }
};

void geoadd(Call& call) {
  Options options(call.args, 2);
  const AddOptions conditions(options);
  if (options.done() || options.rest().size() % 3 != 0) fail_syntax();
  Scratch scratch;
  auto members = scratch.list<Scored>(16);
  for (Arguments rest = options.rest(); !rest.empty(); rest = rest.subspan(3)) {
    members.push_back({rest[2], geo::score_of(geo::to_position(rest[0], rest[1]))});
  }

  Key key = call.modify(call.args[1], ValueType::SortedSet);
  SortedSet set(key);
  size_t added = 0;
  size_t moved = 0;
  for (const auto& [name, score] : members) {
    const SortedSet::Slot slot = set.find(name);
    if (slot.score == score || (slot.score ? conditions.only_new : conditions.only_existing)) {
      continue;
    }
    ++(slot.score ? moved : added);
    set.put(slot, score);
  }
  if (added + moved > 0) key.commit("zadd");
  call.reply.integer(conditions.counts_moves ? added + moved : added);
}

std::optional<geo::Position> locate(Key& key, std::string_view name) {
  const auto score = SortedSet(key).find(name).score;
  return score ? std::optional(geo::position_of(*score)) : std::nullopt;
}

void geopos(Call& call) {
  Key key = call.read(call.args[1], ValueType::SortedSet);
  call.reply.array(call.args.size() - 2);
  for (const std::string_view name : call.args.subspan(2)) {
    const auto position = locate(key, name);
    position ? geo::reply_position(call.reply, *position) : call.reply.null_array();
  }
}

void geohash(Call& call) {
  Key key = call.read(call.args[1], ValueType::SortedSet);
  call.reply.array(call.args.size() - 2);
  for (const std::string_view name : call.args.subspan(2)) {
    if (const auto position = locate(key, name)) {
      const auto text = geo::geohash_text(*position);
      call.reply.bulk({text.data(), text.size()});
    } else {
      call.reply.null();
    }
  }
}

void geodist(Call& call) {
  if (call.args.size() > 5) fail_syntax();
  const double unit_meters = call.args.size() == 5 ? geo::to_unit_meters(call.args[4]) : 1;
  Key key = call.read(call.args[1], ValueType::SortedSet);
  const auto from = locate(key, call.args[2]);
  const auto to = locate(key, call.args[3]);
  if (!from || !to) return call.reply.null();
  geo::reply_distance(call.reply, geo::meters_between(*from, *to) / unit_meters);
}

}  // namespace

void add_geo_commands(CommandTable& table) {
  constexpr CommandFlags kLooksUp = kReadOnly | kBrief;
  constexpr KeySpec kRead = key_at(1, kRO | kAccess);
  // clang-format off
  table.add(Group::Geo, {
    {.name = "geoadd", .arity = -5, .flags = kWrite | kDenyOom | kBrief,
     .keys = {key_at(1, kRW | kUpdate)}, .members = {-1}, .since = "3.2.0",
     .syntax = "key [<NX | XX>] [CH] (longitude:double latitude:double member)...",
     .summary = "Adds or moves members of a sorted set, with positions as their scores.",
     .handler = geoadd},
    {.name = "geopos", .arity = -2, .flags = kLooksUp, .keys = {kRead}, .members = {2},
     .since = "3.2.0", .syntax = "key [member...]",
     .summary = "Gives the longitudes and latitudes of members.", .handler = geopos},
    {.name = "geohash", .arity = -2, .flags = kLooksUp, .keys = {kRead}, .members = {2},
     .since = "3.2.0", .syntax = "key [member...]",
     .summary = "Gives the positions of members as standard geohashes.", .handler = geohash},
    {.name = "geodist", .arity = -4, .flags = kLooksUp, .keys = {kRead}, .members = {2},
     .since = "3.2.0", .syntax = "key member1 member2 [<M | KM | FT | MI>]",
     .summary = "Gives the distance between two members.", .handler = geodist},
  });
  // clang-format on
}

}  // namespace mayfly
