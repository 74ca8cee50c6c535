// Any requests, from several clients and as time passes, get well-formed replies in each client's
// protocol. Their effects rebuild the same data in a second engine, and so does a snapshot.
//
// An input is lines of requests, and of these:
//   @wait milliseconds     time passes, and there is a tick
//   @switch                the next client takes over, or a new one
//   @disconnect            the client goes away
#include <deque>

#include "fuzz/engines.hpp"
#include "fuzz/request_lines.hpp"
#include "fuzz/request_source.hpp"
#include "protocol/ascii.hpp"
#include "protocol/numbers.hpp"
#include "server/dispatch/replayer.hpp"
#include "server/engine.hpp"
#include "support/drain.hpp"

namespace mayfly::test {
namespace {

void require_well_formed(const RespValue& reply, bool may_be_resp3) {
  using enum RespValue::Type;
  constexpr RespValue::Type kResp2[] = {Status, Error, Integer, Bulk, Array, NullBulk, NullArray};
  require(may_be_resp3 || std::ranges::contains(kResp2, reply.type), "the type {} is not RESP2",
          static_cast<char>(reply.type));
  if (reply.type == Integer) reply.integer();
  if (reply.type != Bulk && reply.type != Verbatim) {
    require(reply.text.find_first_of("\r\n") == std::string::npos, "a line holds a line end");
  }
  for (const RespValue& element : reply.elements) require_well_formed(element, may_be_resp3);
}

// Whether the client gets one reply to each request, and nothing else.
bool converses_plainly(const Client& client) {
  return client.is_open() && client.role == Client::Role::Normal && !client.blocked &&
         client.replies == Client::Replies::On && !client.is_subscribed() && !client.is_monitor &&
         !client.is_tracking;
}

// The host and the disk are fakes, and `dir` is protected, so no request reaches anything real.
class Session {
 public:
  Session() { engine_.take_effects(); }

  void run(const Request& request) {
    if (engine_.engine().shutdown.has_begun()) return;
    if (request[0] == "@wait") {
      constexpr int64_t kLongestWait = 100'000'000;
      const int64_t wanted = parse_integer(request.back()).value_or(1);
      engine_.advance(std::chrono::milliseconds(std::clamp<int64_t>(wanted, 0, kLongestWait)));
      engine_.tick();
    } else if (request[0] == "@switch") {
      switch_client();
    } else if (request[0] == "@disconnect") {
      engine_.disconnect(client());
      clients_.pop_front();
    } else if (!lifts_bounds(request)) {
      send(request);
    }
    read_others();
  }

  void require_recoverable() {
    Engine& engine = engine_.engine();
    engine_.configure("maxmemory 0\nmaxmemory-clients 0\nclient-output-buffer-limit normal 0 0 0");
    TestClient& inspector = engine_.connect();
    if (!can_read_all(inspector)) return;

    // Reading must delete nothing, in either engine.
    static TestEngine follower(kSmallValues);
    Gate& follower_gate = follower.engine().keyspace.gate();
    engine.keyspace.gate().set_hiding(Gate::Hider::Pause, true);
    follower_gate.set_hiding(Gate::Hider::Primary, true);
    follower.clock.step_wall(engine_.clock.wall() - follower.clock.wall());

    const std::string effects = engine_.take_effects();
    require(Replayer(follower.engine().dispatcher, {}).apply(effects) == effects.size(),
            "the effects end within a command or a transaction");
    require_same_data(follower.client(), inspector, "the replay");
    require_snapshot_loads(engine_, inspector, follower);
    wipe(follower);
  }

 private:
  static bool lifts_bounds(const Request& request) {
    return std::ranges::any_of(request, [](std::string_view word) {
      return equals_ignoring_case(word, "proto-max-bulk-len");
    });
  }

  // Not if the requests have locked it out, paused the server or ended it.
  bool can_read_all(TestClient& inspector) {
    if (engine_.engine().shutdown.has_begun() || engine_.engine().pause.is_on()) return false;
    return inspector.state().user->is_unrestricted() && !inspector.run("DBSIZE").is_error() &&
           !inspector.run("CLIENT NO-TOUCH ON").is_error();
  }

  // A new one takes over from one that cannot go on.
  TestClient& client() {
    if (clients_.empty() || !clients_.front()->is_open() || clients_.front()->state().blocked) {
      clients_.push_front(&engine_.connect());
    }
    return *clients_.front();
  }

  void switch_client() {
    clients_.push_back(&client());
    clients_.pop_front();
    if (clients_.size() == 1) clients_.push_front(&engine_.connect());
  }

  void send(const Request& request) {
    TestClient& sender = client();
    const Client& state = sender.state();
    const bool was_plain = converses_plainly(state) && state.reply.buffer().empty();
    const bool may_be_resp3 = !was_plain || state.reply.is_resp3() || state.transaction.is_open();
    const bool was_in_transaction = state.transaction.is_open();
    sender.send(encode_request(request));
    const size_t count = read(sender, may_be_resp3);

    // UNSUBSCRIBE answers for each channel, REPLCONF ACK not at all, and EXEC may hold either.
    const Command* const command = state.last_command;
    const bool is_exempt =
        was_in_transaction ||
        (command != nullptr && (command->group == Group::PubSub || command->name == "replconf"));
    if (was_plain && converses_plainly(state) && !is_exempt && state.reply.buffer().empty()) {
      require(count == 1, "{} replies to {}", count, render(request));
    }
  }

  // A replica's stream is no series of replies.
  static size_t read(TestClient& client, bool may_be_resp3) {
    if (client.state().role != Client::Role::Normal) {
      drain(client.state().reply.buffer());
      return 0;
    }
    const std::vector<RespValue> replies = client.receive();
    for (const RespValue& reply : replies) {
      require_well_formed(reply, may_be_resp3 || client.state().reply.is_resp3());
    }
    return replies.size();
  }

  // A client that waited out a pause has yet to run its request.
  void read_others() {
    for (TestClient* each : clients_) {
      if (!each->state().blocked && !each->state().input.unread().empty()) each->send("");
      read(*each, true);
    }
  }

  TestEngine engine_{std::string(kSmallValues) + "enable-debug-command yes"};
  std::deque<TestClient*> clients_;
};

void check_commands(std::string_view input) {
  Session session;
  for (const Request& request : parse_lines(input)) session.run(request);
  session.require_recoverable();
}

// Some of these change how every later request runs, and are too rare among the table's rows.
Request invent_line(Dice& dice) {
  static const std::vector<Request> turns = parse_lines(
      "@wait 1\n@wait 1500\n@wait 100000000\n@switch\n@switch\n@disconnect\nMULTI\nEXEC\nHELLO 3\n"
      "CLIENT TRACKING ON\nCONFIG SET notify-keyspace-events KEA\nPSUBSCRIBE *\nDEBUG RELOAD\n"
      "CONFIG SET appendonly yes\nCONFIG SET maxmemory-policy allkeys-lfu maxmemory 1\n"
      "CONFIG SET expire-rule '* default-ttl 1s sliding stream gone maxlen 5 with-value'");
  return dice.one_in(4) ? pick(dice, turns) : RequestSource::instance().any(dice);
}

std::string invent_commands(Dice& dice) {
  std::vector<Request> requests = RequestSource::instance().related(dice, 30);
  for (Request& request : requests) {
    if (dice.one_in(4)) request = invent_line(dice);
  }
  return format_lines(requests);
}

// An edited script could loop or allocate without end, which is its right.
void mutate_command(Request& request, Dice& dice) {
  const Command* const command = RequestSource::instance().command_of(request);
  if (command == nullptr || command->group != Group::Scripting) mutate_request(request, dice);
}

// Starting an engine costs as much as many requests, so each input gets several edits.
std::string mutate_commands(std::string input, Dice& dice) {
  for (size_t left = 1 + dice.below(6); left > 0; --left) {
    input = mutate_lines(input, dice, invent_line, mutate_command);
  }
  return input;
}

}  // namespace

const Target kCommandsTarget{"commands", 16'384, check_commands, invent_commands, mutate_commands};

}  // namespace mayfly::test
