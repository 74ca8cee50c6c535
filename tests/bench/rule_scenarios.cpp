// What only Mayfly has: rules, expiry streams and surveys.
#include <future>
#include <thread>

#include <fmt/format.h>

#include "bench/load_generator.hpp"
#include "bench/scenarios.hpp"

namespace mayfly::bench {
namespace {

using namespace std::chrono_literals;

// The keys match only the last. Their TTL is within reach of the first two, so each is matched.
constexpr const char* kTenRules =
    "session:* default-ttl 1d sliding; lock:* max-ttl 30s; cache:* default-ttl 1h jitter 10%;"
    "order:* stream orders; *:draft default-ttl 1d; rate:* max-ttl 1m; key:admin:* exempt;"
    "token:?? max-ttl 5m; cart:* default-ttl 7d sliding; key:* default-ttl 1h max-ttl 1d";

// One server takes turns with and without them, so that both have the same memory.
std::vector<Sample> cost_of_rules(const ServerProcess& server) {
  constexpr Population kKeys{.keys = 3'000'000};
  constexpr int kRounds = 7;
  fill_and_settle(server.port(), {kSetEx}, kKeys);
  test::RespClient client = server.connect();
  std::vector<Sample> costs;
  const auto nanoseconds = [&](const char* rules, const char* request) {
    if (client.call({"CONFIG", "SET", "expire-rule", rules}).is_error())
      throw std::runtime_error("the rules were refused");
    LoadGenerator generator({server.port()}, {{request}, {50, 32}}, kKeys);
    generator.run({.time = 50ms});
    const CpuMeter cpu(server.pid());
    const auto requests = static_cast<double>(generator.run({.time = 300ms}).requests);
    return cpu.used().count() * 1e9 / requests;
  };
  constexpr std::pair<const char*, const char*> kRequests[] = {
      {"GET {key}", "GET {key}"}, {kSetEx, kSetEx}, {kSetEx, "SET {key} {value}"}};
  for (const auto& [unruled, ruled] : kRequests) {
    std::vector<Sample> rounds;
    for (int round = 0; round < kRounds; ++round) {
      const double without = nanoseconds("", unruled);
      const double with = nanoseconds(kTenRules, ruled);
      rounds.push_back(
          {100 * with / without, fmt::format("{:.0f} against {:.0f} ns", with, without)});
    }
    costs.push_back(*median(rounds));
  }
  return costs;
}

// The consumer asks for the next entries before it goes through the last.
Sample expiry_stream(const Launch& launch, const char* logs) {
  constexpr uint64_t kKeys = 2'000'000;
  const auto server =
      launch({"--appendonly", logs, "--expire-rule", "key:* stream expired with-value"});
  test::RespClient consumer = server->connect();
  consumer.call({"XGROUP", "CREATE", "expired", "group", "$", "MKSTREAM"});
  const auto deadline =
      std::chrono::ceil<std::chrono::milliseconds>(std::chrono::system_clock::now() + 4s);
  fill(server->port(),
       {fmt::format("SET {{key}} {{value}} PXAT {}", deadline.time_since_epoch().count())},
       {.keys = kKeys}, kKeys);

  const std::string read =
      test::encode_request({"XREADGROUP", "GROUP", "group", "consumer", "COUNT", "500", "BLOCK",
                            "9000", "STREAMS", "expired", ">"});
  consumer.send(read + read);
  for (uint64_t received = 0; received < kKeys;) {
    const test::RespValue reply = consumer.receive();
    if (reply.type == test::RespValue::Type::Integer) continue;
    test::Request acknowledgement{"XACK", "expired", "group"};
    for (const test::RespValue& entry : reply.elements.at(0).elements.at(1).elements) {
      acknowledgement.push_back(entry.elements.at(0).text);
      ++received;
    }
    consumer.send(test::encode_request(acknowledgement) + read);
  }
  return {kKeys / Seconds(std::chrono::system_clock::now() - deadline).count()};
}

std::vector<Sample> expiry_streams(const Launch& launch) {
  return {expiry_stream(launch, "no"), expiry_stream(launch, "yes")};
}

// Every deadline has been extended, which is the worst case for the index.
std::vector<Sample> surveys(const ServerProcess& server) {
  constexpr Population kKeys{.keys = 10'000'000};
  fill_and_settle(server.port(), {kSetEx}, kKeys);
  test::RespClient client = server.connect();
  std::vector<Sample> worst_waits;
  for (const test::Request& request :
       std::vector<test::Request>{{"EXPIRY", "NEXT", "COUNT", "1000"},
                                  {"EXPIRY", "FORECAST"},
                                  {"SCAN", "0", "ATTR", "p", "COUNT", "1000"}}) {
    auto survey = std::async(std::launch::async, [&] {
      const Clock::time_point asked = Clock::now();
      if (server.connect().call(request).is_error())
        throw std::runtime_error(request[0] + " failed");
      return Seconds(Clock::now() - asked);
    });
    Seconds worst{};
    do {
      const Clock::time_point asked = Clock::now();
      client.call({"PING"});
      worst = std::max<Seconds>(worst, Clock::now() - asked);
    } while (survey.wait_for(100us) != std::future_status::ready);
    worst_waits.push_back({worst / 1ms, fmt::format("answered in {:.1f} ms", survey.get() / 1ms)});
  }
  return worst_waits;
}

}  // namespace

std::vector<Scenario> rule_scenarios() {
  return {{.name = "cost with ten rules, of that with none, 50×32",
           .metrics = {{"GET", "%", at_most(115)},
                       {"SET EX", "%", at_most(115)},
                       {"SET with a default TTL, against SET EX", "%", at_most(115)}},
           .play = cost_of_rules,
           .is_for_peers = false},
          {.name = "expiry stream of 2M keys with values, due at once",
           .metrics = {{"entries made, read and acknowledged", "a second", at_least(500'000)},
                       {"the same with the log on, rewrites included", "a second"}},
           .direct = expiry_streams,
           .is_for_peers = false},
          {.name = "another client's worst wait during a survey of 10M keys",
           .metrics = {{"EXPIRY NEXT", "ms", at_most(10)},
                       {"EXPIRY FORECAST", "ms", at_most(10)},
                       {"SCAN ATTR", "ms", at_most(10)}},
           .play = surveys,
           .is_for_peers = false}};
}

}  // namespace mayfly::bench
