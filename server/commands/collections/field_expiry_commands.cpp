// The deadlines of hash fields, and the other commands that take `FIELDS count`.
#include "server/commands/collections/collections.hpp"
#include "server/commands/collections/field_requests.hpp"
#include "server/commands/families.hpp"
#include "storage/types/members.hpp"

namespace mayfly {
namespace {

constexpr ValueType kHash = ValueType::Hash;

// What these commands answer for each field.
enum Outcome { NoField = -2, NoDeadline = -1, Refused = 0, Changed = 1, Deleted = 2 };

// Gives fields one deadline, which may be never, or deletes them if it leaves no time.
class Retiming {
 public:
  Retiming(Call& call, Key& key, Deadline deadline)
      : call_(call),
        key_(key),
        deadline_(deadline),
        deletes_(call.gate().leaves_no_time(deadline)) {}

  Outcome apply(const Members::Slot& field) {
    Members hash(key_, kHash);
    if (!deadline_.is_set() && !field.deadline.is_set()) return NoDeadline;
    if (deletes_) {
      hash.erase(field);
    } else {
      hash.set_deadline(field, deadline_);
    }
    has_changed_ = true;
    call_.gate().note_field(field.name);
    if (call_.records_effects()) names_.push_back(field.name);
    return deletes_ ? Deleted : Changed;
  }

  void commit() {
    if (!has_changed_) return;
    const IntegerText count(static_cast<int64_t>(names_.size()));
    if (deletes_) {
      key_.commit("hdel", Members(key_, kHash).empty());
      call_.effect("HDEL", key_.name(), names_);
    } else if (deadline_.is_set()) {
      key_.commit("hexpire");
      call_.effect("HPEXPIREAT", key_.name(), deadline_, "FIELDS", count, names_);
    } else {
      key_.commit("hpersist");
      call_.effect("HPERSIST", key_.name(), "FIELDS", count, names_);
    }
  }

 private:
  Call& call_;
  Key& key_;
  Deadline deadline_;
  bool deletes_;
  bool has_changed_ = false;
  std::vector<std::string_view> names_;
};

void retime(Call& call, Key& key, Arguments names, Deadline deadline, ExpireCondition condition) {
  Retiming retiming(call, key, deadline);
  call.reply.array(names.size());
  for (const std::string_view name : names) {
    const Members::Slot field = Members(key, kHash).find(name);
    Outcome outcome = NoField;
    if (field)
      outcome = condition.allows(field.deadline, deadline) ? retiming.apply(field) : Refused;
    call.reply.integer(int{outcome});
  }
  retiming.commit();
}

template <const TimeFormat& Format>
void hexpire(Call& call) {
  Key key = call.write(call.args[1], kHash);
  const FieldExpiryRequest request(call, Format);
  retime(call, key, request.fields, request.deadline, request.condition);
}

void hpersist(Call& call) {
  Key key = call.write(call.args[1], kHash);
  retime(call, key, to_fields(call.args), Deadline::never(), {});
}

template <const TimeFormat& Format>
void httl(Call& call) {
  Key key = call.read(call.args[1], kHash);
  const Arguments names = to_fields(call.args);
  call.reply.array(names.size());
  for (const std::string_view name : names) {
    const Members::Slot field = Members(key, kHash).find(name);
    if (!field.deadline.is_set()) {
      call.reply.integer(int{field ? NoDeadline : NoField});
      continue;
    }
    const auto rounding = Format.unit - std::chrono::milliseconds(1);  // Upwards, unlike TTL.
    call.reply.integer((reading_of(field.deadline, Format, call.now()) + rounding) / Format.unit);
  }
}

void get_and_retime(Call& call, Key& key, Arguments names, std::optional<Deadline> deadline) {
  Retiming retiming(call, key, deadline.value_or(Deadline::never()));
  call.reply.array(names.size());
  for (const std::string_view name : names) {
    const Members::Slot field = Members(key, kHash).find(name);
    field ? call.reply.bulk(field.value) : call.reply.null();
    if (field && deadline) retiming.apply(field);
  }
  retiming.commit();
}

void hgetex(Call& call) {
  Key key = call.write(call.args[1], kHash);
  const FieldAccessRequest request(call, FieldAccessRequest::Kind::Get);
  const bool retimes = request.deadline.is_set() || request.has_keyword;
  get_and_retime(call, key, request.fields,
                 retimes ? std::optional(request.deadline) : std::nullopt);
}

void hgetdel(Call& call) {
  Key key = call.write(call.args[1], kHash);
  const Arguments names = to_fields(call.args);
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
  key.commit("hdel", hash.empty());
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
  Key key = call.write(call.args[1], kHash);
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
    return commit("hdel", hash.empty());
  }
  if (!request.has_keyword) record_fields(call, request.deadline, pairs);
  if (request.deadline.is_set()) commit("hexpire", false);
}

}  // namespace

void add_field_expiry_commands(CommandTable& table) {
  constexpr std::string_view kFields = "key FIELDS (numfields:integer field...)";
  // clang-format off
  table.add(Group::Hash, {
    {.name = "hexpire", .arity = -6, .flags = kQuickWrite, .keys = {kUpdated}, .members = {5},
     .since = "7.4.0",
     .syntax = "key seconds:integer [<NX | XX | GT | LT>] FIELDS (numfields:integer field...)",
     .summary = "Gives fields a number of seconds to live.", .handler = hexpire<kSeconds>},
    {.name = "hpexpire", .arity = -6, .flags = kQuickWrite, .keys = {kUpdated}, .members = {5},
     .since = "7.4.0",
     .syntax = "key milliseconds:integer [<NX | XX | GT | LT>] FIELDS (numfields:integer field...)",
     .summary = "Gives fields a number of milliseconds to live.",
     .handler = hexpire<kMilliseconds>},
    {.name = "hexpireat", .arity = -6, .flags = kQuickWrite, .keys = {kUpdated}, .members = {5},
     .since = "7.4.0",
     .syntax = "key unix-time-seconds:unix-time [<NX | XX | GT | LT>]"
               " FIELDS (numfields:integer field...)",
     .summary = "Gives fields a deadline in Unix seconds.", .handler = hexpire<kUnixSeconds>},
    {.name = "hpexpireat", .arity = -6, .flags = kQuickWrite, .keys = {kUpdated}, .members = {5},
     .since = "7.4.0",
     .syntax = "key unix-time-milliseconds:unix-time [<NX | XX | GT | LT>]"
               " FIELDS (numfields:integer field...)",
     .summary = "Gives fields a deadline in Unix milliseconds.",
     .handler = hexpire<kUnixMilliseconds>},
    {.name = "hpersist", .arity = -5, .flags = kQuickWrite, .keys = {kUpdated}, .members = {4},
     .since = "7.4.0", .syntax = kFields, .summary = "Takes away the deadlines of fields.",
     .handler = hpersist},
    {.name = "httl", .arity = -5, .flags = kQuickRead, .keys = {kReadFrom}, .members = {4},
     .tips = kVaryingOutput, .since = "7.4.0", .syntax = kFields,
     .summary = "Gives the seconds that fields have left.", .handler = httl<kSeconds>},
    {.name = "hpttl", .arity = -5, .flags = kQuickRead, .keys = {kReadFrom}, .members = {4},
     .tips = kVaryingOutput, .since = "7.4.0", .syntax = kFields,
     .summary = "Gives the milliseconds that fields have left.", .handler = httl<kMilliseconds>},
    {.name = "hexpiretime", .arity = -5, .flags = kQuickRead, .keys = {kReadFrom}, .members = {4},
     .since = "7.4.0", .syntax = kFields,
     .summary = "Gives the deadlines of fields in Unix seconds.", .handler = httl<kUnixSeconds>},
    {.name = "hpexpiretime", .arity = -5, .flags = kQuickRead, .keys = {kReadFrom}, .members = {4},
     .since = "7.4.0", .syntax = kFields,
     .summary = "Gives the deadlines of fields in Unix milliseconds.",
     .handler = httl<kUnixMilliseconds>},
    {.name = "hgetdel", .arity = -5, .flags = kQuickWrite, .keys = {kTakenFrom}, .members = {4},
     .since = "8.0.0", .syntax = kFields, .summary = "Gives the values of fields and deletes them.",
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
