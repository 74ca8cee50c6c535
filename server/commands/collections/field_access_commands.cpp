// HGETEX, HGETDEL and HSETEX.
#include "server/commands/collections/collections.hpp"
#include "server/commands/collections/member_requests.hpp"
#include "server/commands/collections/retiming.hpp"
#include "server/commands/families.hpp"
#include "storage/types/members.hpp"

namespace mayfly {
namespace {

void get_and_retime(Call& call, Key& key, Arguments names, std::optional<Deadline> deadline) {
  Retiming retiming(call, key, kHash, deadline.value_or(Deadline::never()));
  call.reply.array(names.size());
  for (const std::string_view name : names) {
    const Members::Slot field = Members(key, kHash).find(name);
    field ? call.reply.bulk(field.value) : call.reply.null();
    if (field && deadline) retiming.apply(field);
  }
  retiming.commit();
}

void hgetex(Call& call) {
  Key key = call.modify(call.args[1], kHash);
  const FieldAccessRequest request(call, FieldAccessRequest::Kind::Get);
  const bool retimes = request.deadline.is_set() || request.has_keyword;
  get_and_retime(call, key, request.fields,
                 retimes ? std::optional(request.deadline) : std::nullopt);
}

void hgetdel(Call& call) {
  Key key = call.modify(call.args[1], kHash);
  const Arguments names = to_member_names(call.args, kHash);
  Members hash(key, kHash);
  bool has_changed = false;
  call.reply.array(names.size());
  for (const std::string_view name : names) {
    const Members::Slot field = hash.find(name);
    field ? call.reply.bulk(field.value) : call.reply.null();
    if (!hash.erase(field)) continue;
    call.gate().note_field(name);
    has_changed = true;
  }
  if (!has_changed) return;
  key.commit("hdel", hash.stores_nothing());
  call.effect("HDEL", key.name(), names);
}

void record_fields(Call& call, Deadline deadline, Arguments pairs) {
  if (!deadline.is_set()) return call.effect("HSET", call.args[1], pairs);
  call.effect("HSETEX", call.args[1], "PXAT", deadline, "FIELDS",
              static_cast<int64_t>(pairs.size() / 2), pairs);
}

void hsetex(Call& call) {
  const FieldAccessRequest request(call, FieldAccessRequest::Kind::Set);
  const Arguments pairs = request.fields;
  Key key = call.modify(call.args[1], kHash);
  Members hash(key, kHash);
  for (size_t i = 0; request.must_exist && i < pairs.size(); i += 2) {
    if (static_cast<bool>(hash.find(pairs[i])) != *request.must_exist) return call.reply.integer(0);
  }
  call.reply.integer(1);

  const bool dies = call.gate().leaves_no_time(request.deadline);
  const auto commit = [&](Event event, bool is_empty) {
    for (size_t i = 0; i < pairs.size(); i += 2) call.gate().note_field(pairs[i]);
    key.commit(event, is_empty);
  };
  for (size_t i = 0; i < pairs.size(); i += 2) {
    const Members::Slot field = hash.find(pairs[i]);
    const Deadline deadline = request.has_keyword ? field.deadline : request.deadline;
    hash.put(field, pairs[i + 1], dies ? Deadline::never() : deadline);
    if (request.has_keyword) record_fields(call, deadline, pairs.subspan(i, 2));
  }
  commit("hset", false);
  if (dies) {
    for (size_t i = 0; i < pairs.size(); i += 2) {
      hash.erase(hash.find(pairs[i]));
      call.effect("HDEL", key.name(), pairs[i]);
    }
    return commit("hdel", hash.stores_nothing());
  }
  if (!request.has_keyword) record_fields(call, request.deadline, pairs);
  if (request.deadline.is_set()) commit("hexpire", false);
}

}  // namespace

void add_field_access_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::Hash, {
    {.name = "hgetdel", .arity = -5, .flags = kQuickWrite, .keys = {kTakenFrom}, .members = {4},
     .since = "8.0.0", .syntax = "key FIELDS (numfields:integer field...)",
     .summary = "Gives the values of fields and deletes them.",
     .handler = hgetdel},
    {.name = "hgetex", .arity = -5, .flags = kQuickWrite, .keys = {kReadAndUpdated},
     .members = {-1}, .since = "8.0.0",
     .syntax = "key [<EX seconds:integer | PX milliseconds:integer"
               " | EXAT unix-time-seconds:unix-time | PXAT unix-time-milliseconds:unix-time"
               " | PERSIST>] FIELDS (numfields:integer field...)",
     .summary = "Gives the values of fields and changes their deadlines.", .handler = hgetex},
    {.name = "hsetex", .arity = -6, .flags = kQuickGrowth, .keys = {kUpdated}, .members = {-2, 2},
     .since = "8.0.0",
     .syntax = "key [<FNX | FXX>] [<EX seconds:integer | PX milliseconds:integer"
               " | EXAT unix-time-seconds:unix-time | PXAT unix-time-milliseconds:unix-time"
               " | KEEPTTL>] FIELDS (numfields:integer (field value)...)",
     .summary = "Sets fields with a deadline: all of them, or none.", .handler = hsetex},
  });
  // clang-format on
}

}  // namespace mayfly
