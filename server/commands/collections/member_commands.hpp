// The commands that are the same for hashes and for sets.
#pragma once

#include <vector>

#include "server/commands/collections/collections.hpp"
#include "server/commands/scan_request.hpp"
#include "storage/types/members.hpp"
#include "storage/types/picks.hpp"

namespace mayfly {

template <ValueType Type>
void count_members(Call& call) {
  Key key = call.glance(call.args[1], Type);
  call.reply.integer(Members(key, Type).size());
}

template <ValueType Type>
void has_member(Call& call) {
  Key key = call.glance(call.args[1], Type);
  call.reply.integer(static_cast<bool>(Members(key, Type).find(call.args[2])));
}

template <ValueType Type>
void delete_members(Call& call) {
  Key key = call.modify(call.args[1], Type);
  Members members(key, Type);
  size_t deleted = 0;
  for (const std::string_view name : call.args.subspan(2)) {
    if (!members.erase(members.find(name))) continue;
    if (Type == ValueType::Hash) call.gate().note_field(name);
    ++deleted;
  }
  if (deleted > 0) key.commit(Type == ValueType::Hash ? "hdel" : "srem", members.stores_nothing());
  call.reply.integer(deleted);
}

template <ValueType Type>
void scan_members(Call& call) {
  const uint64_t cursor = to_cursor(call.args[2]);
  Key key = call.browse(call.args[1], Type);
  std::vector<std::string_view> items;
  uint64_t next = 0;
  if (key) {
    const ScanOptions options(Options(call.args, 3), Type == ValueType::Hash
                                                         ? ScanOptions::Subject::Fields
                                                         : ScanOptions::Subject::Members);
    items.reserve(32);
    next = Members(key, Type).scan(cursor, options.count, [&](const Member& member) {
      if (!options.matches(member.name)) return;
      items.push_back(member.name);
      if (Type == ValueType::Hash && options.with_values) items.push_back(member.value);
    });
  }
  reply_cursor(call.reply, next);
  call.reply.bulk_array(items);
}

template <ValueType Type>
void pick_members(Call& call) {
  ReplyWriter& reply = call.reply;
  if (Type == ValueType::Set && call.args.size() > 3) fail_syntax();
  std::optional<PickRequest> request;
  if (call.args.size() > 2) request.emplace(call.args.subspan(2), "WITHVALUES");
  Key key = call.read(call.args[1], Type);
  const Members members(key, Type);

  const int64_t count = request ? request->count : 1;
  if (count < 0) request->check_size(call, key, members.size());
  const size_t picks = picks_among(members.size_up_to(std::max<int64_t>(count, 1)), count);
  const bool paired = request && request->paired;
  if (request) {
    begin_items(reply, picks, paired);
  } else if (picks == 0) {
    return reply.null();
  }
  members.pick(count, [&](const Member& member) {
    if (paired) begin_pair(reply);
    reply.bulk(member.name);
    if (paired) reply.bulk(member.value);
  });
}

}  // namespace mayfly
