// One connection to the primary: the handshake, perhaps a full sync, and then the stream.
//
// What it applies goes into the backlog byte for byte, so the offset is the primary's, and replicas
// of this one get the same stream. Only whole transactions count.
//
// It puts off what it has received when its share of a turn is used up, and then reads no more. It
// also does while clients are paused, but then goes on gathering. Either way the primary does not
// count as silent, and what has been received is applied before the link ends. So it is before an
// operator's command, unless that runs within a pause.
#pragma once

#include <deque>

#include "server/clients/pause.hpp"
#include "server/dispatch/replayer.hpp"
#include "server/persistence/append_log.hpp"
#include "server/replication/replicas.hpp"
#include "server/replication/snapshot_receiver.hpp"

namespace mayfly {

// The link is of no further use.
class LinkError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class PrimaryLink {
 public:
  enum class Stage { Greeting, Asking, Syncing, Following };

  struct Parts {
    const Settings& settings;
    const Clock& clock;
    Host& host;
    const Effects& effects;
    const Pause& pause;
    Dispatcher& dispatcher;
    Snapshots& snapshots;
    AppendLog& log;
    Backlog& backlog;
    Replicas& replicas;
    size_t& stream_database;  // The one that the stream has selected at the backlog's offset.
  };

  // With `takes_over`, the primary is still this server's replica, and is told to change places.
  PrimaryLink(const Parts& parts, bool takes_over);

  // Once a turn, outside any command. Throws LinkError.
  void advance();

  bool is_behind() const { return is_behind_; }

  // While it has work, the loop must not sleep.
  bool has_work() const { return is_behind_ && !parts_.pause.is_on(); }

  void request_acknowledgement() { is_acknowledgement_due_ = true; }

  Stage stage() const { return stage_; }
  SteadyTime heard_at() const { return heard_at_; }
  std::optional<SteadyTime> applied_at() const { return applied_at_; }
  uint64_t unapplied_bytes() const { return input_.unread().size(); }
  const std::optional<SnapshotReceiver>& snapshot() const { return snapshot_; }

 private:
  // Offsets of the stream, and how far the log has to be synced to hold them.
  struct Logged {
    uint64_t offset;
    uint64_t position;
  };

  void send(std::initializer_list<std::string_view> words);
  std::optional<std::string> take_line();
  bool may_receive() const;
  void receive(SteadyTime now);
  void greet();
  bool read_greeting();
  bool read_answer();
  bool read_snapshot();
  void load_snapshot();
  void start_following();
  void follow(SteadyTime now);
  void apply(Duration share);
  void acknowledge(SteadyTime now);

  Parts parts_;
  bool takes_over_;
  std::unique_ptr<Link> link_;
  InputBuffer input_;
  Stage stage_ = Stage::Greeting;
  std::deque<bool> awaited_replies_;  // For each, whether an error ends the link.
  SteadyTime heard_at_;
  std::optional<SteadyTime> applied_at_;

  std::string offered_id_;
  uint64_t offered_offset_ = 0;
  std::optional<SnapshotReceiver> snapshot_;

  std::optional<Replayer> replayer_;
  bool is_behind_ = false;  // It has put off some of its input.
  bool was_read_awaited_ = false;
  SteadyTime yielded_at_;
  std::deque<Logged> unsynced_;
  std::optional<uint64_t> logged_offset_;
  bool is_acknowledgement_due_ = false;
  SteadyTime acknowledged_at_;
};

}  // namespace mayfly
