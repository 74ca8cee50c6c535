// Ten times the keys of the other rows.
#include <thread>

#include <fmt/format.h>

#include "bench/load_generator.hpp"
#include "bench/scenarios.hpp"

namespace mayfly::bench {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kFewKeys = 3'000'000;
constexpr uint64_t kAllKeys = 30'000'000;

// Sends the request once for each key, and returns the worst wait in milliseconds.
double worst_wait(const ServerProcess& server, const std::string& request, Population keys) {
  const Load load{.requests = {request}, .pipelines = {4, 128}, .order = Order::Ascending};
  const Throughput result = LoadGenerator({server.port()}, load, keys).run({.passes = keys.keys});
  return result.latencies.quantile_microseconds(1) / 1000;
}

double worst_wait_until_empty(const ServerProcess& server) {
  test::RespClient client = server.connect();
  Latencies waits;
  for (int64_t held = 1; held > 0;) {
    std::this_thread::sleep_for(200us);
    const Clock::time_point asked = Clock::now();
    held = client.call({"DBSIZE"}).integer();
    waits.record(Clock::now() - asked);
  }
  return waits.quantile_microseconds(1) / 1000;
}

// The two servers take turns, so that a change in the machine's speed falls on both.
Sample relative_cost(const ServerProcess& few, const ServerProcess& all, const char* request) {
  constexpr int kRounds = 7;
  const auto cost = [&](const ServerProcess& server, uint64_t keys) {
    LoadGenerator generator({server.port()}, {{request}, {50, 32}}, {.keys = keys});
    const CpuMeter cpu(server.pid());
    const auto requests = static_cast<double>(generator.run({.time = 0.3s}).requests);
    return cpu.used().count() * 1e9 / requests;
  };
  std::vector<Sample> rounds;
  for (int round = 0; round < kRounds; ++round) {
    const double small = cost(few, kFewKeys);
    const double large = cost(all, kAllKeys);
    rounds.push_back({100 * large / small, fmt::format("{:.0f} and {:.0f} ns", large, small)});
  }
  return median(rounds).value();
}

std::vector<Sample> grow_and_empty(const Launch& launch) {
  const auto few = launch({});
  const auto all = launch({});
  const auto empty_bytes = static_cast<double>(all->resident_bytes());
  const auto overhead = [&](const ServerProcess& server, uint64_t keys) {
    const double growth = static_cast<double>(server.resident_bytes()) - empty_bytes;
    return growth / static_cast<double>(keys) - (kKeyBytes + kValueBytes);
  };

  fill(few->port(), {kSetEx}, {.keys = kFewKeys}, kFewKeys);
  const double growing = worst_wait(*all, kSetEx, {.keys = kAllKeys});
  const Sample read = relative_cost(*few, *all, "GET {key}");
  const Sample write = relative_cost(*few, *all, kSetEx);
  const double small = overhead(*few, kFewKeys);
  const double large = overhead(*all, kAllKeys);

  constexpr uint64_t kHalf = kAllKeys / 2;
  const double deleting = worst_wait(*all, "DEL {key}", {.keys = kHalf});
  const double expiring =
      worst_wait(*all, "PEXPIRE {key} 2000", {.keys = kHalf, .first_key = kHalf});
  return {read,
          write,
          {100 * large / small, fmt::format("{:.1f} and {:.1f} B", large, small)},
          {growing},
          {std::max({deleting, expiring, worst_wait_until_empty(*all)})}};
}

}  // namespace

std::vector<Scenario> scale_scenarios() {
  constexpr Target kNear = at_most(125);
  return {{.name = "30M keys",
           .metrics = {{"cost of GET, of that at 3M", "%", kNear},
                       {"cost of SET EX, of that at 3M", "%", kNear},
                       {"overhead a key, of that at 3M", "%", kNear},
                       {"worst wait while the table grows", "ms", at_most(10)},
                       {"worst wait while DEL and expiry empty it", "ms", at_most(10)}},
           .direct = grow_and_empty,
           .is_for_peers = false}};
}

}  // namespace mayfly::bench
