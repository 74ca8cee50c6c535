// The servers that follow this one, which may be a replica itself.
//
// Each is a client with a place in the backlog, from which its connection is topped up as it
// drains. A full sync is a snapshot that a child writes to its parent, which passes it on to all
// the replicas that were waiting, at the pace of the slowest.
#pragma once

#include <map>
#include <string>

#include "server/persistence/snapshots.hpp"
#include "server/replication/backlog.hpp"

namespace mayfly {

struct Replica {
  enum class State {
    Introducing,  // It has sent REPLCONF, and is still an ordinary client.
    AwaitingSnapshot,
    ReceivingSnapshot,
    Loading,  // It has to confirm before the stream may follow the snapshot's end mark.
    Online,
  };

  // What it asks of a snapshot. Replicas that agree on these can share one.
  struct Wishes {
    bool end_mark = false;  // Instead of a length in front.
    bool keys = true;

    bool operator==(const Wishes&) const = default;
  };

  bool is_online() const { return state == State::Online; }
  bool is_attached() const { return state != State::Introducing; }
  bool is_foreign() const { return is_attached() && wants_stream && !is_mayfly; }

  Client* client;
  std::string host;
  int64_t port = 0;
  State state = State::Introducing;
  Wishes wishes;
  bool is_mayfly = false;
  bool wants_stream = true;
  bool has_loaded = false;   // It may say so before the child has been seen to end.
  bool acknowledges = true;  // Not if it came by SYNC.
  uint64_t sent = 0;         // Offsets in the stream.
  uint64_t acknowledged = 0;
  std::optional<uint64_t> logged;
  SteadyTime acknowledged_at;
};

class Replicas {
 public:
  struct Parts {
    const Settings& settings;
    const Clock& clock;
    Keyspace& keyspace;
    Effects& effects;
    Clients& clients;
    Snapshots& snapshots;
    Backlog& backlog;
    Identifiers& identifiers;
    ServerStats& stats;

    // Brings the backlog up to the data, and returns the notes that a replica needs to go on from
    // there.
    std::function<rdb::Notes()> prepare_stream;
  };

  explicit Replicas(Parts parts);

  Replica& of(Client& client);
  const std::map<uint64_t, Replica>& all() const { return replicas_; }
  size_t count_if(FunctionRef<bool(const Replica&)> condition) const;
  size_t attached_count() const { return count_if(std::mem_fn(&Replica::is_attached)); }

  // A key that only Mayfly can keep, if there is one.
  std::optional<std::string> key_beyond_redis();

  // These two make a client a replica. The first needs Backlog::can_continue().
  void resume(Replica& replica, uint64_t offset);
  void start_over(Replica& replica);

  void acknowledge(Replica& replica, uint64_t offset, std::optional<uint64_t> logged);
  void drop_all();

  // Once a turn, outside any command.
  void maintain();

  // Before replies are sent.
  void feed();
  std::optional<SteadyTime> next_alarm() const;

 private:
  template <class Visit>
  void for_each_in(Replica::State state, Visit visit);
  void review_foreign_replicas();
  void begin_snapshot();
  void write_snapshot(const rdb::WriteOptions& options, const std::string& mark,
                      const std::function<void(std::string_view)>& write) const;
  void relay_snapshot();
  void end_snapshot();
  void inspect(Replica& replica, SteadyTime now);

  Parts parts_;
  std::map<uint64_t, Replica> replicas_;  // By client.
  StreamingChild child_;
  SteadyTime next_keep_alive_;
  uint64_t set_deadlines_seen_ = 0;
  std::optional<std::pair<size_t, std::string>> last_key_beyond_redis_;
};

}  // namespace mayfly
