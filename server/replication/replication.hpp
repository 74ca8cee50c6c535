// The server's role, and the changes from one role to the other.
//
// A primary's stream is the effects stream, with messages and signs of life mixed in. It is
// recorded only from the first replica on.
#pragma once

#include "conf/configuration.hpp"
#include "server/replication/confirmations.hpp"
#include "server/replication/follower.hpp"

namespace mayfly {

class Replication final : private EffectsConsumer {
 public:
  struct Parts {
    Configuration& configuration;
    const Clock& clock;
    Host& host;
    Keyspace& keyspace;
    Effects& effects;
    Rules& rules;
    Clients& clients;
    BlockedClients& blocked;
    Pause& pause;
    Admission& admission;
    Dispatcher& dispatcher;
    MemoryLimit& limit;
    Snapshots& snapshots;
    AppendLog& log;
    Identifiers& identifiers;
    ServerStats& stats;
  };

  // Where a server listens: a host and a port.
  using Address = std::pair<std::string, int64_t>;

  explicit Replication(const Parts& parts);

  // Null on a primary.
  const Follower* follower() const { return follower_.get(); }

  // With `takes_over`, that server is a replica of this one, and becomes the primary.
  void follow(const Address& primary, bool takes_over = false);
  void lead();
  bool follows(const Address& primary) const;

  // Adds a command that changes no data to a primary's stream.
  void forward(std::string_view command, Arguments rest);

  // The end of the stream, and where it stood after a client's last write, or a little later.
  uint64_t offset();
  uint64_t offset_after(const Client& client);

  // Has the replicas say at once how far they have got, or says so to the primary.
  void ask_for_acknowledgements() { wants_acknowledgements_ = true; }
  void acknowledge() const;

  size_t good_replica_count() const;

  void apply_settings();

  // Once a turn, outside any command.
  void maintain();
  std::optional<SteadyTime> next_alarm() const;

  void close_links();

  Backlog backlog;
  Replicas replicas;
  Confirmations confirmations;
  ReplicaExpiry expiry;

 private:
  void consume(std::string_view bytes) override { backlog.append(bytes); }
  size_t backlog_bytes() const override;

  rdb::Notes prepare_stream();
  void set_recording(bool records);
  void configure_primary(std::vector<std::string> words);
  void start_following(bool takes_over);
  void release_blocked_clients();
  void maintain_stream();
  void update_admission();

  Parts parts_;
  const Settings& settings_ = parts_.configuration.settings();
  std::unique_ptr<Follower> follower_;
  ReplyWriter forwarded_;
  size_t stream_database_ = 0;
  bool is_recording_ = false;
  bool wants_acknowledgements_ = false;
  SteadyTime next_ping_;
  SteadyTime last_had_replica_;
};

}  // namespace mayfly
