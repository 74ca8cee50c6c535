#include "server/transactions/watches.hpp"

#include <algorithm>

#include "server/member_words.hpp"

namespace mayfly {

Watches::Watches(Keyspace& keyspace, Clients& clients)
    : keyspace_(keyspace), databases_(keyspace.databases().size(), {Keys(keyspace.arena())}) {
  clients.on_reset([this](Client& client) { unwatch(client); });
}

void Watches::watch(Client& client, std::string_view name) {
  const bool exists = static_cast<bool>(keyspace_.database(client.database).peek(name));
  if (clients_.empty()) keyspace_.gate().set_listening(*this, true);
  auto& [keys, replacements] = databases_[client.database];
  auto& key = keys.entry(name);
  const Sighting sighting{client.database, key.second.version, replacements, exists};
  if (!clients_[&client].emplace(&key, sighting).second) return;
  ++key.second.watchers;
  ++client.watched_keys;
}

void Watches::unwatch(Client& client) {
  if (client.watched_keys == 0) return;
  client.watched_keys = 0;
  for (const auto& [key, sighting] : clients_[&client]) {
    Keys& keys = databases_[sighting.database].keys;
    if (--key->second.watchers == 0) keys.erase(keys.find(key->first));
  }
  clients_.erase(&client);
  if (clients_.empty()) keyspace_.gate().set_listening(*this, false);
}

// Expiry needs no notice: a key that was there and is not any more has changed.
bool Watches::has_changed(const Client& client) {
  return client.watched_keys > 0 && std::ranges::any_of(clients_[&client], [&](const auto& watch) {
           const auto& [key, then] = watch;
           const bool exists =
               static_cast<bool>(keyspace_.database(then.database).peek(key->first));
           return exists != then.existed || key->second.version != then.version ||
                  (exists && databases_[then.database].replacements != then.replacements);
         });
}

size_t Watches::key_count() const {
  size_t count = 0;
  for (const WatchedDatabase& database : databases_) count += database.keys.size();
  return count;
}

void Watches::on_change(size_t database, std::string_view key, Event event) {
  if (event == kUnannounced) return;
  Keys& keys = databases_[database].keys;
  if (const auto found = keys.find(key); found != keys.end()) ++found->second.version;
}

void Watches::on_member_expiry(size_t database, std::string_view key, ValueType type,
                               std::span<const std::string> /*members*/) {
  on_change(database, key, member_words(type).expired_event);
}

}  // namespace mayfly
