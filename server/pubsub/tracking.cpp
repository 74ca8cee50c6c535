#include "server/pubsub/tracking.hpp"

#include <algorithm>
#include <utility>

namespace mayfly {

Tracking::Tracking(const Settings& settings, Keyspace& keyspace, Clients& clients)
    : settings_(settings), gate_(keyspace.gate()), clients_(clients), readers_(keyspace.arena()) {
  clients.on_reset([this](Client& client) { stop(client); });
}

void Tracking::start(Client& client, Tracker tracker) {
  for (const std::string& prefix : tracker.prefixes) listeners_[prefix].insert(&client);
  tracker.prefixes.merge(trackers_[&client].prefixes);
  trackers_[&client] = std::move(tracker);
  client.is_tracking = true;
  gate_.set_listening(*this, true);
}

void Tracking::stop(Client& client) {
  if (!std::exchange(client.is_tracking, false)) return;
  for (const std::string& prefix : tracker_of(client).prefixes) {
    listeners_[prefix].erase(&client);
    if (listeners_[prefix].empty()) listeners_.erase(prefix);
  }
  trackers_.erase(&client);
  if (!trackers_.empty()) return;
  readers_.clear();
  gate_.set_listening(*this, false);
}

void Tracking::after_command(const Client& client, const Command& command, Arguments arguments) {
  if (!command.has(kReadOnly) || command.group == Group::Scripting) return;
  const Tracker& tracker = tracker_of(client);
  if (tracker.mode == Mode::Broadcast || (tracker.mode == Mode::OptIn) != tracker.makes_exception) {
    return;
  }
  command.for_each_key(arguments, [&](size_t index, const KeySpec& /*spec*/) {
    // Past the limit, some other key's readers lose their copy.
    const auto limit = static_cast<size_t>(settings_.tracking_table_max_keys);
    for (int i = 0; i < 2 && limit > 0 && readers_.size() >= limit; ++i) {
      if (readers_.size() == limit && readers_.contains(arguments[index])) break;
      tell_readers(std::string(readers_.begin()->first), false);
    }
    std::vector<uint64_t>& ids = readers_.entry(arguments[index]).second;
    if (std::ranges::binary_search(ids, client.id)) return;
    if (ids.size() == ids.capacity()) {
      std::erase_if(ids, [&](uint64_t id) { return clients_.find(id) == nullptr; });
    }
    ids.insert(std::ranges::lower_bound(ids, client.id), client.id);
  });
}

void Tracking::after_request(const Client& client, const Command& command) {
  if (command.top_level().name == "client" || client.transaction.is_open()) return;
  tracker_of(client).makes_exception = false;
}

void Tracking::on_change(size_t /*database*/, std::string_view key, Event event) {
  if (event != kUnannounced && !is_repeat(key)) invalidate(key, true);
}

void Tracking::on_expiry(size_t /*database*/, std::string_view key) {
  invalidate(key, false);
}

void Tracking::on_member_expiry(size_t /*database*/, std::string_view key, ValueType /*type*/,
                                std::span<const std::string> /*members*/) {
  invalidate(key, false);
}

void Tracking::on_replacement(size_t /*database*/) {
  if (is_repeat(std::nullopt)) return;
  readers_.clear();
  for (auto& [id, client] : clients_.all()) {
    if (client.is_tracking) tell(client, std::nullopt, false);
  }
}

// A command may report several changes to one key, or to all, and one message does for them.
bool Tracking::is_repeat(std::optional<std::string_view> key) {
  if (last_told_at_ == gate_.command_number() && last_told_ == key) return true;
  last_told_at_ = gate_.command_number();
  last_told_ = key;
  return false;
}

void Tracking::invalidate(std::string_view key, bool is_by_command) {
  tell_readers(key, is_by_command);
  // The last prefix that is not above `start` either begins it, or shows how much of it to drop.
  for (std::string_view start = key;;) {
    const auto above = listeners_.upper_bound(start);
    if (above == listeners_.begin()) return;
    const auto& [prefix, clients] = *std::prev(above);
    start = {start.begin(), std::ranges::mismatch(start, prefix).in1};
    if (start.size() < prefix.size()) continue;
    for (Client* client : clients) tell(*client, key, is_by_command);
    if (start.empty()) return;
    start.remove_suffix(1);
  }
}

void Tracking::tell_readers(std::string_view key, bool is_by_command) {
  const auto found = readers_.find(key);
  if (found == readers_.end()) return;
  for (const uint64_t id : found->second) {
    Client* const client = clients_.find(id);
    if (client == nullptr || !client->is_tracking) continue;
    if (tracker_of(*client).mode != Mode::Broadcast) tell(*client, key, is_by_command);
  }
  readers_.erase(found);
}

// No key stands for all. RESP2 has no pushes, so there it takes a subscribed client to redirect to.
void Tracking::tell(Client& client, std::optional<std::string_view> key, bool is_by_command) {
  Tracker& tracker = tracker_of(client);
  if (is_by_command && client.is_running && tracker.skips_own_changes) return;
  const bool redirects = client.invalidations_to != 0;
  Client* const target = redirects ? clients_.find(client.invalidations_to) : &client;
  if (target == nullptr) {
    tracker.has_lost_target = true;
    if (!client.reply.is_resp3()) return;
    return clients_.push(client, [&](ReplyWriter& writer) {
      writer.push(2);
      writer.field("tracking-redir-broken", client.invalidations_to);
    });
  }
  if (!target->reply.is_resp3() && !(redirects && target->is_subscribed())) return;
  clients_.push(*target, [&](ReplyWriter& writer) {
    writer.push(writer.is_resp3() ? 2 : 3);
    writer.is_resp3() ? writer.bulk("invalidate") : writer.bulks("message", "__redis__:invalidate");
    key ? writer.bulk_array(std::array{*key}) : writer.null();
  });
}

}  // namespace mayfly
