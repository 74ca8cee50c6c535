#include "commands/test_engine.hpp"

#include <algorithm>
#include <stdexcept>

#include <spdlog/spdlog.h>

#include "protocol/words.hpp"
#include "server/engine.hpp"
#include "support/drain.hpp"
#include "support/resp_client.hpp"

namespace mayfly::test {
namespace {

Seeds fixed_seeds() {
  Random random(1);
  Seeds seeds{.draws = random.next()};
  for (uint8_t& byte : seeds.hash_secret) byte = static_cast<uint8_t>(random.next());
  static uint64_t engines = 0;
  seeds.identifiers = Random(++engines).next();
  return seeds;
}

void end_turn(Engine& engine) {
  if (!engine.dispatcher.is_busy()) engine.maintain();
  engine.commit();
}

}  // namespace

TestClient::TestClient(Engine& engine, const Peer& peer)
    : engine_(engine), client_(engine.clients.add(peer, *this)) {}

TestClient::~TestClient() {
  engine_.clients.remove(client_);
}

RespValue TestClient::run(std::string_view command) {
  return run_request(split_words(command).value());
}

RespValue TestClient::run_request(const Request& request) {
  send(encode_request(request));
  std::vector<RespValue> replies = receive();
  if (replies.size() != 1) {
    throw std::runtime_error(fmt::format("{} replies to {}", replies.size(), render(request)));
  }
  return std::move(replies.front());
}

void TestClient::expect(std::string_view command, std::string_view reply, Location at) {
  std::string actual = render(run(command));
  std::replace(actual.begin(), actual.end(), '"', '\'');
  if (actual == reply) return;
  if (reply.ends_with("...") && actual.starts_with(reply.substr(0, reply.size() - 3))) return;
  ADD_FAILURE_AT(at.file_name(), static_cast<int>(at.line()))
      << command << "\n  replied:  " << actual << "\n  expected: " << reply;
}

void TestClient::send(std::string_view bytes) {
  client_.input.append(bytes);
  serve();
}

std::vector<RespValue> TestClient::receive() {
  std::string bytes;
  while (client_.state() != Client::State::Closed && !client_.reply.buffer().empty() &&
         !engine_.clients.is_held(client_)) {
    bytes += drain(client_.reply.buffer());
    if (!client_.input.unread().empty()) serve();
  }
  std::vector<RespValue> replies;
  for (std::string_view rest = bytes; !rest.empty();) replies.push_back(parse_reply(rest).value());
  return replies;
}

void TestClient::serve() {
  while (engine_.pipeline().serve(client_) == Pipeline::Outcome::Yielded) {
  }
  end_turn(engine_);
}

struct TestEngine::Recorder final : EffectsConsumer {
  void consume(std::string_view bytes) override { recorded += bytes; }
  size_t backlog_bytes() const override { return 0; }

  std::string recorded;
};

TestEngine::TestEngine(std::string_view config) {
  spdlog::set_level(spdlog::level::off);
  restart(config);
}

TestEngine::~TestEngine() = default;

void TestEngine::restart(std::string_view config) {
  default_client_ = nullptr;
  clients_.clear();
  engine_.reset();
  recorder_.reset();
  configuration_ = std::make_unique<Configuration>();
  configure("save \"\"");
  configure(config);
  configuration_->settle();
  engine_ = std::make_unique<Engine>(*configuration_, clock, host, fixed_seeds());
  engine_->persistence.start();
}

void TestEngine::configure(std::string_view config) {
  configuration_->load_text(config);
}

TestClient& TestEngine::connect() {
  return connect({fmt::format("127.0.0.1:{}", next_port_++), "127.0.0.1:6379"});
}

TestClient& TestEngine::connect(const Peer& peer) {
  return *clients_.emplace_back(std::make_unique<TestClient>(*engine_, peer));
}

void TestEngine::disconnect(const TestClient& client) {
  if (&client == default_client_) default_client_ = nullptr;
  std::erase_if(clients_, [&](const auto& held) { return held.get() == &client; });
}

TestClient& TestEngine::client() {
  if (default_client_ == nullptr) default_client_ = &connect();
  return *default_client_;
}

int64_t TestEngine::statistic(std::string_view name) {
  return std::stoll(info_field(run("INFO"), name));
}

std::string TestEngine::take_effects() {
  if (!recorder_) engine_->effects.set_consuming(*(recorder_ = std::make_unique<Recorder>()), true);
  return std::exchange(recorder_->recorded, "");
}

void TestEngine::advance(Duration duration) {
  clock.advance(duration);
  engine_->cron.ring_alarm();
  end_turn(*engine_);
}

void TestEngine::tick() {
  engine_->cron.server_cron();
  while (engine_->cron.has_work()) engine_->cron.run_slice();
  end_turn(*engine_);
}

void TestEngine::run_for(Duration duration) {
  for (; duration >= engine_->cron.tick_period(); duration -= engine_->cron.tick_period()) {
    advance(engine_->cron.tick_period());
    tick();
  }
  advance(duration);
}

}  // namespace mayfly::test
