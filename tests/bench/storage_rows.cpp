// The log, snapshots, replicas and `maxmemory`.
#include <cmath>
#include <fstream>
#include <thread>

#include <fmt/format.h>

#include "bench/scenarios.hpp"
#include "bench/workloads.hpp"

namespace mayfly::bench {
namespace {

using namespace std::chrono_literals;

ServerArguments evicting(const char* limit) {
  return {"--maxmemory", limit, "--maxmemory-policy", "allkeys-lru"};
}

std::string ask(test::RespClient& client, std::string_view info_name) {
  return test::info_field(client.call({"INFO"}), info_name);
}

void require_all_keys(const ServerProcess& server) {
  if (static_cast<uint64_t>(server.connect().call({"DBSIZE"}).integer()) !=
      kThreeMillionKeys.keys) {
    throw std::runtime_error("keys were lost on the way");
  }
}

std::vector<Sample> save_and_start(const Launch& launch) {
  const auto first = launch({});
  fill_and_settle(first->port(), {kSetEx}, kThreeMillionKeys);
  const Clock::time_point start = Clock::now();
  if (first->connect().call({"SAVE"}).is_error()) throw std::runtime_error("SAVE failed");
  const Clock::time_point saved = Clock::now();
  const auto second = launch({"--dir", first->directory().path()});
  const Clock::time_point started = Clock::now();
  require_all_keys(*second);

  const auto replica = launch({});
  const Clock::time_point asked = Clock::now();
  synchronise(*replica, *first);
  const Seconds syncing = Clock::now() - asked;
  require_all_keys(*replica);
  return {{Seconds(saved - start) / 1ms}, {Seconds(started - saved) / 1ms}, {syncing / 1ms}};
}

// A page that the two share counts half for each.
double megabytes_with_child(pid_t parent) {
  pid_t child = 0;
  std::ifstream(fmt::format("/proc/{0}/task/{0}/children", parent)) >> child;
  double kibibytes = 0;
  for (const pid_t process : {parent, child}) {
    std::ifstream totals(fmt::format("/proc/{}/smaps_rollup", process));
    std::string word;
    while (totals >> word && word != "Pss:") {
    }
    if (double share = 0; totals >> share) kibibytes += share;
  }
  return kibibytes * 1024 / 1e6;
}

// Reading a process's memory holds it up, so waits and memory have a save each.
std::vector<Sample> background_save(const ServerProcess& server) {
  fill_and_settle(server.port(), {kSetEx}, kThreeMillionKeys);
  test::RespClient client = server.connect();
  LoadGenerator writers({server.port()}, {{kSetEx}, {50, 32}}, kThreeMillionKeys);
  const auto save_while = [&](const auto& work) {
    client.call({"BGSAVE"});
    do work();
    while (ask(client, "rdb_bgsave_in_progress") == "1");
  };
  double longest_wait = 0;
  save_while([&] {
    longest_wait =
        std::max(longest_wait, writers.run({.time = 100ms}).latencies.quantile_microseconds(1));
  });
  double peak = 0;
  save_while([&] {
    writers.run({.time = 50ms});
    peak = std::max(peak, megabytes_with_child(server.pid()));
  });
  return {{longest_wait / 1000, fmt::format("fork {} µs", ask(client, "latest_fork_usec"))},
          {peak}};
}

std::vector<Sample> keys_held(const Launch& launch) {
  constexpr double kLimit = 100 << 20;
  const auto server = launch(evicting("100mb"));
  fill(server->port(), {kSetEx}, kThreeMillionKeys, kThreeMillionKeys.keys);
  const int64_t held = server->connect().call({"DBSIZE"}).integer();
  return {{kLimit / static_cast<double>(held), fmt::format("{} keys", held)},
          {static_cast<double>(server->resident_bytes()) / kLimit}};
}

// A cache in front of a database: each miss is followed by a SET. Key k is wanted 1/k as often as
// the first. Only the second half of the run counts.
std::vector<Sample> zipf_misses(const Launch& launch) {
  constexpr int kBatches = 6000;
  constexpr int kBatchSize = 500;
  const auto server = launch(evicting("20mb"));
  test::RespClient client = server->connect();
  std::mt19937_64 random(1);
  double misses = 0;
  for (int batch = 0; batch < kBatches; ++batch) {
    test::Request read{"MGET"};
    for (int i = 0; i < kBatchSize; ++i) {
      const double rank = std::pow(1e7, std::uniform_real_distribution()(random));
      read.push_back(fmt::format("key:{:010}", static_cast<uint64_t>(rank)));
    }
    const test::RespValue values = client.call(read);
    std::vector<test::Request> writes;
    for (int i = 0; i < kBatchSize; ++i) {
      if (values.elements[i].text.empty())
        writes.push_back({"SET", read[i + 1], std::string(kValueBytes, 'v')});
    }
    client.pipeline(writes);
    if (2 * batch >= kBatches) misses += static_cast<double>(writes.size());
    std::this_thread::sleep_for(1ms);  // LRU goes by seconds, so the run has to last several.
  }
  return {{200 * misses / (kBatches * kBatchSize)}};
}

}  // namespace

std::vector<Dataset> storage_datasets() {
  return {{{kSetEx},
           kThreeMillionKeys,
           {{"SET EX with the log on", {{kSetEx}, {50, 32}}, times_better(3)}},
           {"--appendonly", "yes"}},
          {{kSetEx},
           kThreeMillionKeys,
           {{"SET EX with one replica", {{kSetEx}, {50, 32}}, times_better(2)}},
           {},
           true},
          {{kSetEx},
           kThreeMillionKeys,
           {{"SET EX that evicts", {{kSetEx}, {50, 32}}, times_better(1.5)}},
           evicting("100mb")}};
}

std::vector<Scenario> storage_scenarios() {
  return {{.name = "snapshot of 3M keys",
           .metrics = {{"SAVE", "ms", times_better(2)},
                       {"start from it", "ms", times_better(3)},
                       {"full sync of a replica", "ms", times_better(2)}},
           .direct = save_and_start},
          {"BGSAVE under writes",
           {{"longest wait", "ms", times_better(1)},
            {"peak memory of both processes", "MB", times_better(1)}},
           background_save},
          {.name = "maxmemory 100mb, allkeys-lru",
           .metrics = {{"share of the limit that a key with a TTL takes", "B", times_better(1.4)},
                       {"resident memory as a multiple of the limit", "", at_most(1.1)}},
           .direct = keys_held},
          {.name = "maxmemory 20mb, allkeys-lru, Zipf over 10M keys",
           .metrics = {{"misses", "%", times_better(1)}},
           .direct = zipf_misses}};
}

}  // namespace mayfly::bench
