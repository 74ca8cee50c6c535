#include <array>
#include <thread>

#include <fmt/format.h>

#include "bench/load_generator.hpp"
#include "bench/scenarios.hpp"
#include "bench/workloads.hpp"

namespace mayfly::bench {
namespace {

// Spread over the phases of a table that doubles, so that none of them flatters a server.
constexpr std::array<uint64_t, 5> kKeyCounts{400'000, 600'000, 1'000'000, 1'700'000, 3'000'000};

// Time for a server to give back what growing has freed.
constexpr std::chrono::milliseconds kSettlingTime{500};

std::vector<Sample> grow_keys(const ServerProcess& server, size_t value_bytes) {
  const std::string request = fmt::format("SET {{key}} {} EX 3600", std::string(value_bytes, 'v'));
  const auto empty_bytes = static_cast<double>(server.resident_bytes());
  std::vector<Sample> overheads;
  uint64_t loaded = 0;
  for (const uint64_t count : kKeyCounts) {
    fill_and_settle(server.port(), {request}, {.keys = count - loaded, .first_key = loaded});
    loaded = count;
    std::this_thread::sleep_for(kSettlingTime);
    const double growth = static_cast<double>(server.resident_bytes()) - empty_bytes;
    overheads.push_back(
        {growth / static_cast<double>(count) - static_cast<double>(kKeyBytes + value_bytes)});
  }
  return overheads;
}

Scenario key_overhead(size_t value_bytes) {
  Scenario scenario{
      .name = fmt::format("overhead a key with a TTL and a {}-byte value", value_bytes),
      .play = [=](const ServerProcess& server) { return grow_keys(server, value_bytes); }};
  for (const uint64_t count : kKeyCounts) {
    scenario.metrics.push_back(
        {fmt::format("{}M keys", static_cast<double>(count) / 1e6), "B", times_better(2)});
  }
  return scenario;
}

// Of one million items, each made by one request.
Scenario item_overhead(std::string_view item, const std::string& request, size_t own_bytes,
                       double share_of_peer) {
  const auto play = [=](const ServerProcess& server) -> std::vector<Sample> {
    constexpr uint64_t kItems = 1'000'000;
    const auto empty_bytes = static_cast<double>(server.resident_bytes());
    const bool are_keys = request.contains("{key}");
    fill_and_settle(server.port(), {request},
                    are_keys ? Population{.keys = kItems} : Population{.members = kItems});
    std::this_thread::sleep_for(kSettlingTime);
    const double growth = static_cast<double>(server.resident_bytes()) - empty_bytes;
    return {{growth / kItems - static_cast<double>(own_bytes)}};
  };
  return {"overhead among 1M", {{std::string(item), "B", times_better(1 / share_of_peer)}}, play};
}

}  // namespace

std::vector<Scenario> memory_scenarios() {
  return {key_overhead(1),
          key_overhead(kValueBytes),
          key_overhead(200),
          item_overhead("a hash of 5 short fields", kFiveFields, kKeyBytes + kFiveFieldsBytes, 0.5),
          item_overhead("a field of a hash", "HSET hash {member} {value}",
                        kMemberBytes + kValueBytes, 0.6),
          item_overhead("a field with a TTL", "HSETEX hash EX 3600 FIELDS 1 {member} {value}",
                        kMemberBytes + kValueBytes, 0.6),
          item_overhead("a member of a set", "SADD set {member}", kMemberBytes, 0.6),
          item_overhead("a member of a sorted set, with its score", "ZADD zset {number}.5 {member}",
                        kMemberBytes, 0.6)};
}

}  // namespace mayfly::bench
