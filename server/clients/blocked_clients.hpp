// Clients that wait for a key: BLPOP, BZPOPMIN, XREAD BLOCK and the like.
//
// A blocking command that finds nothing registers a Wait instead of replying. When one of its keys
// changes, the same command simply runs again, after the command that made the change and before
// any other. So a handler has no second half. Each key serves its clients in the order in which
// they came, and one that finds nothing again keeps its place and its timeout.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "server/clients/client.hpp"
#include "storage/keyspace.hpp"

namespace mayfly {

struct Wait {
  Arguments keys;
  ValueType type;                   // The command runs again when a key holds this type,
  bool ends_with_key = false;       // or, with this, also when it no longer does.
  std::optional<Duration> timeout;  // After which the reply is a null array.

  // What to run again, if not the request as it came. XREAD has to settle what "$" means.
  Arguments request;

  // When to run again even if no key has changed. Each run may say so anew.
  std::optional<Duration> retry_after;

  // It may claim pending entries, so even a change that adds nothing to the key may serve it.
  bool claims = false;
};

class BlockedClients final : private ChangeListener {
 public:
  using Retry = FunctionRef<void(Client&, Arguments)>;

  BlockedClients(Keyspace& keyspace, const Clock& clock)
      : keyspace_(keyspace), clock_(clock), queues_(keyspace.databases().size()) {}

  void block(Client& client, const Wait& wait, Arguments request);

  // Ends a client's wait, if it has one. Whoever calls this gives the reply.
  void release(Client& client);
  void time_out(Client& client);

  bool contains(const Client& client) const { return waiters_.contains(&client); }
  bool has_ready_keys() const { return !ready_.empty(); }
  void serve_ready_keys(Retry retry);

  // These two also cover Wait::retry_after, which makes a key ready.
  std::optional<SteadyTime> next_timeout() const;
  void enforce_timeouts();

  size_t size() const { return waiters_.size(); }
  size_t timeout_count() const { return timeouts_.size(); }
  size_t key_count() const;

 private:
  struct Waiter;

  struct Queue {
    std::list<Waiter*> waiters;
    size_t ending_with_key = 0;
    bool has_had_claimant = false;
    bool is_ready = false;
  };
  using Queues = std::map<std::string, Queue, std::less<>>;
  using Timeouts = std::multimap<SteadyTime, Client*>;

  struct Waiter {
    Client& client;
    ValueType type;
    bool ends_with_key;
    std::vector<std::string> request;
    std::vector<std::pair<Queues::iterator, std::list<Waiter*>::iterator>> places;
    std::optional<Timeouts::iterator> timeout;
    std::optional<Timeouts::iterator> retry;
  };

  struct ReadyKey {
    size_t database;
    std::string name;
  };

  void on_change(size_t database, std::string_view key, Event event) override;
  void on_expiry(size_t database, std::string_view key) override;
  void on_replacement(size_t database) override;
  void set_retry(Waiter& waiter, std::optional<Duration> delay);
  void mark_ready(size_t database, Queues::value_type& queue);
  void serve(const ReadyKey& key, Retry retry);

  Keyspace& keyspace_;
  const Clock& clock_;
  std::unordered_map<const Client*, Waiter> waiters_;
  std::vector<Queues> queues_;  // By database.
  Timeouts timeouts_;
  Timeouts retries_;
  std::vector<ReadyKey> ready_;
};

}  // namespace mayfly
