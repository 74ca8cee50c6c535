// The deadlines of members: HEXPIRE, HPERSIST, HTTL and their relatives, and the same with S and Z.
#include "server/commands/collections/collections.hpp"
#include "server/commands/collections/member_requests.hpp"
#include "server/commands/collections/retiming.hpp"
#include "server/commands/families.hpp"

namespace mayfly {
namespace {

template <ValueType Type>
void retime(Call& call, Key& key, Arguments names, Deadline deadline, ExpireCondition condition) {
  if (Type != ValueType::Hash) require_mayfly_replicas(call);
  Retiming retiming(call, key, Type, deadline);
  call.reply.array(names.size());
  for (const std::string_view name : names) {
    const Members::Slot member = Members(key, Type).find(name);
    Retiming::Outcome outcome = member ? Retiming::Refused : Retiming::NoMember;
    if (member && condition.allows(member.deadline, deadline)) outcome = retiming.apply(member);
    call.reply.integer(int{outcome});
  }
  retiming.commit();
}

template <ValueType Type, const TimeFormat& Format>
void expire(Call& call) {
  Key key = call.modify(call.args[1], Type);
  const MemberExpiryRequest request(call, Type, Format);
  retime<Type>(call, key, request.names, request.deadline, request.condition);
}

template <ValueType Type>
void persist(Call& call) {
  Key key = call.modify(call.args[1], Type);
  retime<Type>(call, key, to_member_names(call.args, Type), Deadline::never(), {});
}

template <ValueType Type, const TimeFormat& Format>
void ttl(Call& call) {
  Key key = call.browse(call.args[1], Type);
  const Arguments names = to_member_names(call.args, Type);
  call.reply.array(names.size());
  for (const std::string_view name : names) {
    const Members::Slot member = Members(key, Type).find(name);
    if (!member.deadline.is_set()) {
      call.reply.integer(int{member ? Retiming::NoDeadline : Retiming::NoMember});
      continue;
    }
    const auto rounding = Format.unit - std::chrono::milliseconds(1);  // Upwards, unlike TTL.
    call.reply.integer((reading_of(member.deadline, Format, call.now()) + rounding) / Format.unit);
  }
}

template <ValueType Type>
void add_rows(CommandTable& table, Group group, char initial, std::string_view since) {
  const MemberWords words = member_words(Type);
  const std::string names = fmt::format("{0} (num{1}s:integer {1}...)", words.keyword, words.noun);
  const auto add = [&](std::string_view name, std::string_view summary, CommandRow row) {
    row.name = table.keep(fmt::format("{}{}", initial, name));
    row.since = since;
    row.syntax = table.keep(fmt::format("key {}{}", row.syntax, names));
    row.summary = table.keep(fmt::format(fmt::runtime(summary), words.noun));
    table.add(group, {row});
  };
  const auto setter = [&](std::string_view time, Handler handler) -> CommandRow {
    return {.arity = -6,
            .flags = kQuickWrite,
            .keys = {kUpdated},
            .members = {5},
            .syntax = table.keep(fmt::format("{} [<NX | XX | GT | LT>] ", time)),
            .handler = std::move(handler)};
  };
  const auto getter = [](std::string_view tips, Handler handler) -> CommandRow {
    return {.arity = -5,
            .flags = kQuickRead,
            .keys = {kReadFrom},
            .members = {4},
            .tips = tips,
            .handler = std::move(handler)};
  };
  add("expire", "Gives {}s a number of seconds to live.",
      setter("seconds:integer", expire<Type, kSeconds>));
  add("pexpire", "Gives {}s a number of milliseconds to live.",
      setter("milliseconds:integer", expire<Type, kMilliseconds>));
  add("expireat", "Gives {}s a deadline in Unix seconds.",
      setter("unix-time-seconds:unix-time", expire<Type, kUnixSeconds>));
  add("pexpireat", "Gives {}s a deadline in Unix milliseconds.",
      setter("unix-time-milliseconds:unix-time", expire<Type, kUnixMilliseconds>));
  add("persist", "Takes away the deadlines of {}s.",
      {.arity = -5,
       .flags = kQuickWrite,
       .keys = {kUpdated},
       .members = {4},
       .handler = persist<Type>});
  add("ttl", "Gives the seconds that {}s have left.", getter(kVaryingOutput, ttl<Type, kSeconds>));
  add("pttl", "Gives the milliseconds that {}s have left.",
      getter(kVaryingOutput, ttl<Type, kMilliseconds>));
  add("expiretime", "Gives the deadlines of {}s in Unix seconds.",
      getter("", ttl<Type, kUnixSeconds>));
  add("pexpiretime", "Gives the deadlines of {}s in Unix milliseconds.",
      getter("", ttl<Type, kUnixMilliseconds>));
}

}  // namespace

void add_member_expiry_commands(CommandTable& table) {
  add_rows<ValueType::Hash>(table, Group::Hash, 'h', "7.4.0");
  add_rows<ValueType::Set>(table, Group::Set, 's', "8.12.0");
  add_rows<ValueType::SortedSet>(table, Group::SortedSet, 'z', "8.12.0");
}

}  // namespace mayfly
