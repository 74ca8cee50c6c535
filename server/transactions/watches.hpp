#pragma once

#include <unordered_map>
#include <vector>

#include "server/clients/clients.hpp"
#include "server/name_map.hpp"
#include "storage/keyspace.hpp"

namespace mayfly {

// The keys that clients WATCH. Each has a version that every change raises, so a change costs the
// same however many clients watch.
class Watches final : private ChangeListener {
 public:
  Watches(Keyspace& keyspace, Clients& clients);

  void watch(Client& client, std::string_view name);
  void unwatch(Client& client);

  // Whether any of the client's keys has changed or expired since it was watched.
  bool has_changed(const Client& client);

  size_t client_count() const { return clients_.size(); }
  size_t key_count() const;

 private:
  struct Watched {
    uint64_t version = 0;
    size_t watchers = 0;
  };
  using Keys = NameMap<Watched>;

  struct Sighting {
    size_t database;
    uint64_t version;
    uint64_t replacements;
    bool existed;
  };

  struct WatchedDatabase {
    Keys keys;
    uint64_t replacements = 0;
  };

  void on_change(size_t database, std::string_view key, Event event) override;
  void on_member_expiry(size_t database, std::string_view key, ValueType type,
                        std::span<const std::string> members) override;
  void on_replacement(size_t database) override { ++databases_[database].replacements; }

  Keyspace& keyspace_;
  std::vector<WatchedDatabase> databases_;
  std::unordered_map<const Client*, std::unordered_map<Keys::value_type*, Sighting>> clients_;
};

}  // namespace mayfly
