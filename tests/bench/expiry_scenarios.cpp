// Dead keys are only ever counted here, with DBSIZE and INFO. Touching one would delete it.
#include <future>
#include <stdexcept>
#include <thread>

#include <fmt/format.h>

#include "bench/load_generator.hpp"
#include "bench/scenarios.hpp"

namespace mayfly::bench {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;
using WallClock = std::chrono::system_clock;
using Deadline = std::chrono::sys_time<milliseconds>;

constexpr int64_t kManyKeys = 2'000'000;

Deadline deadline_in(Clock::duration time) {
  return std::chrono::ceil<milliseconds>(WallClock::now() + time);
}

void wait_for_first(Deadline deadline) {
  if (WallClock::now() > deadline) {
    throw std::runtime_error("keys fell due while being loaded: is the machine busy?");
  }
  std::this_thread::sleep_until(deadline);
}

void load_long_lived(const ServerProcess& server, uint64_t keys) {
  fill(server.port(), {kSetEx}, {.keys = keys}, keys);
}

int64_t expired_keys(const ServerProcess& server) {
  return std::stoll(test::info_field(server.connect().call({"INFO", "stats"}), "expired_keys"));
}

double resident_megabytes(const ServerProcess& server) {
  return static_cast<double>(server.resident_bytes()) / 1e6;
}

std::vector<Sample> scattered_keys(const ServerProcess& server) {
  constexpr int64_t kDueKeys = 100'000;
  constexpr milliseconds kSpread = 2s;
  load_long_lived(server, kManyKeys);

  const Deadline first = deadline_in(1s);
  const Deadline last = first + kSpread - 1ms;
  std::vector<std::string> requests;
  for (Deadline deadline = first; deadline <= last; deadline += 1ms) {
    requests.push_back(
        fmt::format("SET {{any-key}} {{value}} PXAT {}", deadline.time_since_epoch().count()));
  }
  fill(server.port(), requests, {.keys = kDueKeys, .first_key = kManyKeys},
       kDueKeys / requests.size());

  test::RespClient client = server.connect();
  wait_for_first(first);
  const CpuMeter cpu(server.pid());
  Sample dead{};
  const auto watch_until = [&](Deadline end) {
    for (auto now = WallClock::now(); now < end;) {
      std::this_thread::sleep_until(std::min<WallClock::time_point>(now + 37ms, end));
      const auto freed =
          static_cast<double>(kManyKeys + kDueKeys - client.call({"DBSIZE"}).integer());
      now = WallClock::now();
      const Seconds passed = now - first;
      const double due = kDueKeys * std::min(passed / kSpread, 1.0);
      dead.history.push_back({passed.count(), std::max(due - freed, 0.0)});
    }
  };
  watch_until(last + 150ms);
  const double share_of_core = cpu.percent_of_core();
  dead.figure = static_cast<double>(kDueKeys - expired_keys(server));
  watch_until(first + 5s);
  return {dead, {share_of_core}};
}

std::vector<Sample> wave(const ServerProcess& server) {
  constexpr size_t kKeysPerSurvivor = 10;
  constexpr int64_t kSurvivors = kManyKeys / kKeysPerSurvivor;
  constexpr auto kPauseBetweenProbes = 200us;
  const Clock::time_point started = Clock::now();
  load_long_lived(server, kManyKeys);

  // Moving the deadlines takes about as long as loading the keys did.
  const Deadline deadline = deadline_in((Clock::now() - started) * 3 / 2 + 500ms);
  std::vector<std::string> requests(
      kKeysPerSurvivor,
      fmt::format("PEXPIREAT {{any-key}} {}", deadline.time_since_epoch().count()));
  requests.back() = "EXISTS {any-key}";
  fill(server.port(), requests, {.keys = kManyKeys}, kSurvivors);
  test::RespClient client = server.connect();
  const double peak = resident_megabytes(server);

  wait_for_first(deadline);
  Latencies waits;
  for (int64_t held = kManyKeys; held > kSurvivors;) {
    if (WallClock::now() > deadline + 1min) throw std::runtime_error("the wave never ended");
    std::this_thread::sleep_for(kPauseBetweenProbes);
    const Clock::time_point asked = Clock::now();
    held = client.call({"DBSIZE"}).integer();
    waits.record(Clock::now() - asked);
  }
  const Seconds took = WallClock::now() - deadline;
  if (expired_keys(server) != kManyKeys - kSurvivors) {
    throw std::runtime_error("DBSIZE and expired_keys disagree");
  }

  std::this_thread::sleep_for(5s);
  const double after = resident_megabytes(server);
  return {{took / 1ms},
          {waits.quantile_microseconds(0.99) / 1000},
          {waits.quantile_microseconds(1) / 1000},
          {100 * after / peak, fmt::format("{:.0f} of {:.0f} MB", after, peak)}};
}

// An event that has not come 5 s after the last deadline counts as that late.
std::vector<Sample> expired_events(const ServerProcess& server) {
  constexpr int kDueKeys = 1000;
  constexpr auto kPatience = 5s;
  load_long_lived(server, 1'000'000);
  test::RespClient client = server.connect();
  test::RespClient listener = server.connect();
  client.call({"CONFIG", "SET", "notify-keyspace-events", "Ex"});
  listener.call({"SUBSCRIBE", "__keyevent@0__:expired", "end"});
  listener.receive();

  const Deadline first = deadline_in(500ms);
  const auto deadline_of = [&](int key) { return first + 2ms * key; };
  for (int key = 0; key < kDueKeys; ++key) {
    client.call({"SET", std::to_string(key), "v", "PXAT",
                 std::to_string(deadline_of(key).time_since_epoch().count())});
  }
  const std::jthread ender([&] {
    std::this_thread::sleep_until(deadline_of(kDueKeys) + kPatience);
    client.call({"PUBLISH", "end", ""});
  });

  std::vector<double> lateness;
  for (test::RespValue event; (event = listener.receive()).elements.at(1).text != "end";) {
    lateness.push_back(
        Seconds(WallClock::now() - deadline_of(std::stoi(event.elements.at(2).text))) / 1ms);
  }
  const auto missing = static_cast<double>(kDueKeys - std::ssize(lateness));
  const auto early =
      static_cast<double>(std::ranges::count_if(lateness, [](double late) { return late < 0; }));
  lateness.resize(kDueKeys, kPatience / 1ms);
  std::ranges::sort(lateness);
  return {{missing + early}, {lateness[kDueKeys * 99 / 100]}};
}

std::vector<Sample> free_large_values(const ServerProcess& server) {
  constexpr uint64_t kItems = 10'000'000;
  constexpr auto kWatchTime = 3s;
  test::RespClient client = server.connect();
  std::vector<Sample> worst_waits;
  for (const char* add : {"HSET big {member} v", "ZADD big {number} {member}", "RPUSH big {member}",
                          "XADD big * field {member}"}) {
    fill(server.port(), {add}, {.members = kItems}, kItems);
    Latencies waits;
    test::Request request{"DEL", "big"};
    for (const auto end = Clock::now() + kWatchTime; Clock::now() < end; request = {"PING"}) {
      const Clock::time_point asked = Clock::now();
      client.call(request);
      waits.record(Clock::now() - asked);
      std::this_thread::sleep_for(200us);
    }
    worst_waits.push_back({waits.quantile_microseconds(1) / 1000});
  }
  return worst_waits;
}

std::vector<Sample> churn(const ServerProcess& server) {
  constexpr auto kHalfTime = 15s;
  const auto watch_peak = [&] {
    double peak = 0;
    for (const auto end = Clock::now() + kHalfTime; Clock::now() < end;) {
      std::this_thread::sleep_for(100ms);
      peak = std::max(peak, resident_megabytes(server));
    }
    return peak;
  };

  LoadGenerator generator({server.port()}, {{"SET {new-key} {value} PX 100"}, {1000, 16}}, {});
  auto load =
      std::async(std::launch::async, [&] { return generator.run({.time = 2 * kHalfTime}); });
  const double early = watch_peak();
  const double late = watch_peak();
  const Throughput result = load.get();
  const double rate = static_cast<double>(result.requests) / result.elapsed.count();
  return {{100 * late / early,
           fmt::format("{:.0f} then {:.0f} MB, {:.2f}M/s", early, late, rate / 1e6)}};
}

std::vector<Sample> idle(const ServerProcess& server) {
  load_long_lived(server, 10'000'000);
  std::this_thread::sleep_for(1s);
  const CpuMeter cpu(server.pid());
  std::this_thread::sleep_for(3s);
  return {{cpu.percent_of_core()}};
}

}  // namespace

std::vector<Scenario> expiry_scenarios() {
  return {
      {"scattered expiry, 100,000 keys over 2 s among 2M",
       {{"held 150 ms after the last deadline", "keys", at_most(0)},
        {"share of a core", "%", at_most(3)}},
       scattered_keys},
      {"wave of expiry, 1.8M of 2M keys at once",
       {{"time until gone", "ms", times_better(4)},
        {"a client's p99 wait", "ms", at_most(1)},
        {"a client's worst wait", "ms", at_most(10)},
        {"resident memory 5 s later, of the peak", "%", at_most(20)}},
       wave},
      {"churn, SET PX 100 of new keys for 30 s, 1000×16",
       {{"peak memory in the second half, of that in the first", "%", at_most(110)}},
       churn},
      {"idle with 10M keys with TTLs", {{"share of a core", "%", at_most(0.5)}}, idle},
      {"expired events of 1,000 keys among 1M",
       {{"missing or early", "events", at_most(0)}, {"p99 lateness", "ms", at_most(5)}},
       expired_events},
      {"a client's worst wait after DEL of 10M items",
       {{"hash", "ms", at_most(10)},
        {"sorted set", "ms", at_most(10)},
        {"list", "ms", at_most(10)},
        {"stream", "ms", at_most(10)}},
       free_large_values},
  };
}

}  // namespace mayfly::bench
