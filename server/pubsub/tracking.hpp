// Client-side caching: telling clients when what they may have cached is out of date.
//
// By default the server remembers who has read each key, and tells them once. In broadcast mode it
// remembers nothing, and tells a client of every change under its prefixes. Both go by the key's
// name alone, whatever its database.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "server/clients/clients.hpp"
#include "server/dispatch/command.hpp"
#include "server/name_map.hpp"
#include "storage/keyspace.hpp"

namespace mayfly {

class Tracking final : private ChangeListener {
 public:
  enum class Mode { Default, Broadcast, OptIn, OptOut };

  struct Tracker {
    Mode mode = Mode::Default;
    bool skips_own_changes = false;
    bool makes_exception = false;  // CLIENT CACHING has reversed the mode for the next command.
    bool has_lost_target = false;
    std::set<std::string, std::less<>> prefixes;
  };

  Tracking(const Settings& settings, Keyspace& keyspace, Clients& clients);

  // Its prefixes are added to any that the client has.
  void start(Client& client, Tracker tracker);
  void stop(Client& client);

  // Needs client.is_tracking, as do the next two.
  Tracker& tracker_of(const Client& client) { return trackers_.at(&client); }

  // The first is due after every command, and the second after a whole transaction or script too.
  void after_command(const Client& client, const Command& command, Arguments arguments);
  void after_request(const Client& client, const Command& command);

  size_t client_count() const { return trackers_.size(); }
  size_t key_count() const { return readers_.size(); }
  size_t prefix_count() const { return listeners_.size(); }

 private:
  bool awaits_expiry() const override { return true; }
  void on_change(size_t database, std::string_view key, Event event) override;
  void on_expiry(size_t database, std::string_view key) override;
  void on_eviction(size_t database, std::string_view key) override { on_expiry(database, key); }
  void on_member_expiry(size_t database, std::string_view key, ValueType type,
                        std::span<const std::string> members) override;
  void on_replacement(size_t database) override;

  bool is_repeat(std::optional<std::string_view> key);
  void invalidate(std::string_view key, bool is_by_command);
  void tell_readers(std::string_view key, bool is_by_command);
  void tell(Client& client, std::optional<std::string_view> key, bool is_by_command);

  const Settings& settings_;
  Gate& gate_;
  Clients& clients_;
  std::unordered_map<const Client*, Tracker> trackers_;
  NameMap<std::vector<uint64_t>> readers_;  // Their ids, in order. They may have gone since.
  std::map<std::string, std::set<Client*>, std::less<>> listeners_;  // By prefix.
  uint64_t last_told_at_ = UINT64_MAX;                               // A command's number.
  std::optional<std::string> last_told_;
};

}  // namespace mayfly
