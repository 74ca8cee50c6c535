// The whole server in process, with no socket and a clock that the test advances:
//
//   TEST_F(Strings, Expire) {          // using Strings = EngineTest;
//     expect("SET k v PX 10", "+OK");
//     advance(11ms);
//     expect("MGET k", "*[$nil]");
//   }
//
// A command is a line of words, quoted as in redis-cli. An expected reply is written as render()
// shows it, but with single quotes: +OK  -ERR text  :1  'bulk'  $nil  _  *['a', :1]  %['a': :1].
// One that ends in "..." has to match only that far.
#pragma once

#include <deque>
#include <memory>
#include <source_location>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "commands/fake_host.hpp"
#include "server/clients/client.hpp"
#include "support/fake_clock.hpp"
#include "support/resp_value.hpp"

namespace mayfly {
class Configuration;
class Engine;
}  // namespace mayfly

namespace mayfly::test {

using namespace std::chrono_literals;
using Location = std::source_location;

// One connection. It does for its Client what the network layer would.
class TestClient final : private Transport {
 public:
  TestClient(Engine& engine, const Peer& peer);
  ~TestClient() override;

  // These throw unless there is exactly one reply.
  RespValue run(std::string_view command);
  RespValue run_request(const Request& request);

  void expect(std::string_view command, std::string_view reply, Location at = Location::current());

  // Has the engine serve these bytes as far as it will, and leaves the replies unread.
  void send(std::string_view bytes);

  // Reads every reply that may be sent, also to the requests that had to wait for that.
  std::vector<RespValue> receive();

  Client& state() { return client_; }
  bool is_open() const { return client_.is_open(); }
  int wake_count() const { return wake_count_; }

 private:
  void wake() override { ++wake_count_; }
  void serve();

  Engine& engine_;
  int wake_count_ = 0;
  Client& client_;
};

class TestEngine {
 public:
  // `config` is the text of a configuration file.
  explicit TestEngine(std::string_view config = "");
  ~TestEngine();

  // Replaces the engine, as a crash would, and loads what is on the disk. The clock runs on.
  // Unless `config` says otherwise, nothing is stored.
  void restart(std::string_view config);

  // Changes directives in the running engine, without a command.
  void configure(std::string_view config);

  // A further client. Without a peer, it comes from a loopback port of its own.
  TestClient& connect();
  TestClient& connect(const Peer& peer);
  void disconnect(const TestClient& client);

  // The client that the next three use. It connects on first use.
  TestClient& client();
  RespValue run(std::string_view command) { return client().run(command); }
  RespValue run_request(const Request& request) { return client().run_request(request); }
  void expect(std::string_view command, std::string_view reply, Location at = Location::current()) {
    client().expect(command, reply, at);
  }

  // A number from INFO.
  int64_t statistic(std::string_view name);

  // The effects since the last call. The first call starts the recording.
  std::string take_effects();

  // Lets time pass without any background work, but for what is on the alarm.
  void advance(Duration duration);

  // One serverCron tick, and then slices until no work is left.
  void tick();

  // Lets time pass with a tick at the end of each period.
  void run_for(Duration duration);

  // For these, include "server/engine.hpp".
  Engine& engine() { return *engine_; }
  Configuration& configuration() { return *configuration_; }

  FakeClock clock;
  FakeHost host;

 private:
  struct Recorder;

  std::unique_ptr<Recorder> recorder_;
  std::unique_ptr<Configuration> configuration_;
  std::unique_ptr<Engine> engine_;
  std::deque<std::unique_ptr<TestClient>> clients_;
  TestClient* default_client_ = nullptr;
  int next_port_ = 50'000;
};

class EngineTest : public testing::Test, public TestEngine {};

}  // namespace mayfly::test
