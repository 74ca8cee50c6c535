#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "expire/clock.hpp"
#include "protocol/input_buffer.hpp"
#include "protocol/reply_writer.hpp"
#include "protocol/request_parser.hpp"
#include "server/transactions/transaction.hpp"

namespace mayfly {

struct Command;
class User;

// Where a client is connected from.
struct Peer {
  std::string address;        // "ip:port", "[ip]:port" or "path:0"
  std::string local_address;  // Our end, in the same form.
  int descriptor = -1;
  bool is_unix = false;
  bool is_local = true;  // On loopback or the Unix socket.
  bool is_tls = false;
};

// Whatever carries a client's bytes.
class Transport {
 public:
  virtual ~Transport() = default;

  // The client needs attention at the end of this turn, although it may have sent nothing: it has
  // been given replies, closed, or asked to shrink its buffers.
  virtual void wake() = 0;
};

// The state of one connection, apart from its socket.
class Client {
 public:
  enum class State {
    Open,
    Draining,  // No more of its requests run. It closes once its replies are sent.
    Closed,    // It closes at the end of this turn, and unsent replies are lost.
  };

  // A primary is whatever is replayed, the log included.
  enum class Role : uint8_t { Normal, Primary, Replica };

  // CLIENT REPLY. A request that is being skipped may block, so Skipping lasts until the next one.
  enum class Replies : uint8_t { On, Off, SkipNext, Skipping };

  Client(uint64_t client_id, Peer from, Transport& transport, SteadyTime now)
      : id(client_id),
        peer(std::move(from)),
        connected_at(now),
        active_at(now),
        transport_(transport) {}

  State state() const { return state_; }
  bool is_open() const { return state_ == State::Open; }
  void close_after_reply() { advance_to(State::Draining); }
  void close() { advance_to(State::Closed); }
  void wake() { transport_.wake(); }

  // Lets its requests run again. The wait does not count as idle time.
  void unblock(SteadyTime now) {
    blocked = is_delayed = false;
    active_at = now;
    if (is_open()) wake();
  }

  // Whether its latest request is to be answered. Whoever answers one that has blocked has to ask.
  bool wants_reply() const { return replies == Replies::On; }

  bool is_subscribed() const {
    return (subscriptions[0] | subscriptions[1] | subscriptions[2]) != 0;
  }

  size_t memory_bytes() const {
    return sizeof *this + input.capacity() + reply.buffer().capacity() + transaction.memory_bytes();
  }

  const uint64_t id;
  const Peer peer;

  InputBuffer input;
  ParseProgress progress;  // Of the first unread request.
  ReplyWriter reply;

  // Messages that are pushed to it while its own command runs wait here for the reply to end.
  bool is_running = false;
  std::unique_ptr<ReplyWriter> deferred_pushes;

  Role role = Role::Normal;
  size_t database = 0;
  uint64_t written_through = 0;  // The effects stream's position after its last write.
  std::shared_ptr<User> user;
  bool authenticated = false;  // It has given a password, or came when none was needed.
  bool blocked = false;  // Its requests wait, in BlockedClients, Confirmations, Surveys or Pause.
  bool is_delayed = false;  // It is blocked only until the server has done some work of its own.
  bool is_tracking = false;
  uint64_t invalidations_to = 0;  // The client that it has them redirected to, if not 0.
  bool is_monitor = false;
  Replies replies = Replies::On;
  std::array<uint32_t, 3> subscriptions{};  // To channels, patterns and shard channels.
  uint32_t watched_keys = 0;
  Transaction transaction;
  bool no_touch = false;
  bool no_evict = false;
  std::string name;
  std::string library_name;
  std::string library_version;

  const SteadyTime connected_at;
  SteadyTime active_at;  // When it last sent or took bytes.
  std::optional<SteadyTime> over_soft_limit_since;
  bool should_shrink_input = false;
  Command* last_command = nullptr;
  uint64_t commands = 0;
  uint64_t bytes_in = 0;
  uint64_t bytes_out = 0;

 private:
  void advance_to(State state) {
    state_ = std::max(state_, state);
    wake();
  }

  Transport& transport_;
  State state_ = State::Open;
};

}  // namespace mayfly
