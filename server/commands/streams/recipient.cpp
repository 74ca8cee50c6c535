#include "server/commands/streams/recipient.hpp"

namespace mayfly {
namespace {

Consumer& ensure_consumer(Call& call, Key& key, ConsumerGroup& group, std::string_view group_name,
                          std::string_view name) {
  if (Consumer* const known = group.find_consumer(name)) return *known;
  Consumer& consumer = group.add_consumer(name, call.now());
  key.commit("xgroup-createconsumer");
  call.effect("XGROUP", "CREATECONSUMER", key.name(), group_name, name);
  return consumer;
}

}  // namespace

Recipient::Recipient(Call& call, const Key& key, ConsumerGroup& group, std::string_view group_name,
                     std::string_view consumer_name)
    : call_(call),
      key_(key),
      group_(group),
      group_name_(group_name),
      consumer_(ensure_consumer(call, key_, group, group_name, consumer_name)) {
  consumer_.seen_at = call.now();
}

void Recipient::take(StreamId id, WallTime delivered_at, int64_t delivery_count) {
  set_pending({id, &consumer_, delivered_at, delivery_count});
  consumer_.active_at = call_.now();
}

void Recipient::repeat(const PendingEntry& pending) {
  set_pending({pending.id, &consumer_, call_.now(), one_more_delivery(pending.delivery_count)});
}

void Recipient::set_pending(const PendingEntry& pending) {
  constexpr size_t kClaimWords = 14;
  group_.set_pending(pending);
  has_changes_ = true;
  if (Effects* const effect = call_.begin_effect(kClaimWords)) {
    const auto add = [&](const auto&... words) { (effect->add(words), ...); };
    add("XCLAIM", key_.name(), group_name_, consumer_.name(), "0", StreamIdText(pending.id), "TIME",
        pending.delivered_at.time_since_epoch().count(), "RETRYCOUNT", pending.delivery_count,
        "FORCE", "JUSTID", "LASTID", StreamIdText(group_.last_delivered_id));
  }
}

void Recipient::discard(StreamId id) {
  group_.acknowledge(id);
  has_changes_ = true;
  call_.effect("XACK", key_.name(), group_name_, StreamIdText(id));
}

void Recipient::record_progress() {
  has_changes_ = true;
  call_.effect("XGROUP", "SETID", key_.name(), group_name_, StreamIdText(group_.last_delivered_id),
               "ENTRIESREAD", group_.entries_read.value_or(-1));
}

void Recipient::commit() {
  if (has_changes_) key_.commit(kUnannounced);
}

}  // namespace mayfly
