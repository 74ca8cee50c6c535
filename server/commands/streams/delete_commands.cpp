// The commands that are done with entries: XDEL, XDELEX, XACK and XACKDEL.
#include "server/commands/streams/streams.hpp"

namespace mayfly {
namespace {

enum class Outcome : int { Missing = -1, Deleted = 1, StillReferenced = 2 };

void xdel(Call& call) {
  Key key = call.modify(call.args[1], ValueType::Stream);
  if (!key) return call.reply.integer(0);
  const Arguments ids = call.args.subspan(2);
  check_stream_ids(ids);
  size_t deleted = 0;
  for (const std::string_view id : ids) deleted += key.box<Stream>().erase(to_stream_id(id));
  if (deleted > 0) key.commit("xdel");
  call.reply.integer(deleted);
}

void xack(Call& call) {
  Key key = call.read_to_write(call.args[1], ValueType::Stream);
  ConsumerGroup* const group = group_of(key, call.args[2]);
  if (group == nullptr) return call.reply.integer(0);
  const Arguments ids = call.args.subspan(3);
  if (ids.size() > 1) check_stream_ids(ids);
  size_t acknowledged = 0;
  for (const std::string_view id : ids) acknowledged += group->acknowledge(to_stream_id(id));
  if (acknowledged > 0) key.commit(kUnannounced);
  call.reply.integer(acknowledged);
}

// The work of XDELEX and XACKDEL.
class Deletion {
 public:
  Deletion(Call& call, size_t first_option)
      : call_(call), key_(call.modify(call.args[1], ValueType::Stream)) {
    for (Options options(call.args, first_option); !options.done();) {
      if (take_reference_policy(options, references_)) continue;
      if (!options.take("IDS", 1)) fail_syntax();
      ids_ = take_counted_ids(options, INT64_MAX, "ERR Number of IDs must be a positive integer",
                              "ERR The `numids` parameter must match the number of arguments");
    }
    if (ids_.empty()) fail("ERR IDS option is required");
  }

  const Key& key() const { return key_; }

  // Replies with the outcome that `decide` gives each ID, unless there is nothing to delete from.
  void run(bool has_target, FunctionRef<Outcome(StreamId)> decide) {
    if (has_target) check_stream_ids(ids_);
    call_.reply.array(ids_.size());
    for (const std::string_view id : ids_) {
      const Outcome outcome = has_target ? decide(to_stream_id(id)) : Outcome::Missing;
      call_.reply.integer(static_cast<int>(outcome));
    }
    if (has_deleted_ || has_acknowledged_) key_.commit(has_deleted_ ? "xdel" : kUnannounced);
  }

  bool acknowledge(ConsumerGroup& group, StreamId id) {
    const bool was_pending = group.acknowledge(id);
    has_acknowledged_ |= was_pending;
    return was_pending;
  }

  Outcome erase(StreamId id) {
    auto& stream = key_.box<Stream>();
    if (references_ == ReferencePolicy::Respect && stream.is_referenced(id)) {
      return Outcome::StillReferenced;
    }
    if (references_ == ReferencePolicy::Delete) has_acknowledged_ |= stream.drop_references(id);
    if (!stream.erase(id)) return Outcome::Missing;
    has_deleted_ = true;
    return Outcome::Deleted;
  }

 private:
  Call& call_;
  Key key_;
  std::optional<ReferencePolicy> references_;
  Arguments ids_;
  bool has_deleted_ = false;
  bool has_acknowledged_ = false;
};

void xdelex(Call& call) {
  Deletion deletion(call, 2);
  deletion.run(static_cast<bool>(deletion.key()), [&](StreamId id) { return deletion.erase(id); });
}

// An ID that was pending counts as deleted even if its entry had already gone.
void xackdel(Call& call) {
  Deletion deletion(call, 3);
  ConsumerGroup* const group = group_of(deletion.key(), call.args[2]);
  deletion.run(group != nullptr, [&](StreamId id) {
    if (!deletion.acknowledge(*group, id)) return Outcome::Missing;
    const Outcome outcome = deletion.erase(id);
    return outcome == Outcome::Missing ? Outcome::Deleted : outcome;
  });
}

}  // namespace

void add_stream_delete_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::Stream, {
    {.name = "xdel", .arity = -3, .flags = kWrite | kFast, .keys = {key_at(1, kRW | kDelete)},
     .since = "5.0.0", .syntax = "key id...", .summary = "Deletes entries from a stream.",
     .handler = xdel},
    {.name = "xdelex", .arity = -5, .flags = kWrite | kFast, .keys = {key_at(1, kRW | kDelete)},
     .since = "8.2.0", .syntax = "key [<KEEPREF | DELREF | ACKED>] IDS (numids:integer id...)",
     .summary = "Deletes entries, with a choice about the groups that still need them.",
     .handler = xdelex},
    {.name = "xack", .arity = -4, .flags = kWrite | kFast, .keys = {key_at(1, kRW | kUpdate)},
     .since = "5.0.0", .syntax = "key group id...",
     .summary = "Takes entries off a group's pending list.", .handler = xack},
    {.name = "xackdel", .arity = -6, .flags = kWrite | kFast,
     .keys = {key_at(1, kRW | kUpdate | kDelete)}, .since = "8.2.0",
     .syntax = "key group [<KEEPREF | DELREF | ACKED>] IDS (numids:integer id...)",
     .summary = "Takes entries off a group's pending list, and deletes them.", .handler = xackdel},
  });
  // clang-format on
}

}  // namespace mayfly
