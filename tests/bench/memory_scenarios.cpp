#include <array>
#include <thread>

#include <fmt/core.h>

#include "bench/load_generator.hpp"
#include "bench/scenarios.hpp"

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

}  // namespace

std::vector<Scenario> memory_scenarios() {
  return {key_overhead(1), key_overhead(kValueBytes), key_overhead(200)};
}

}  // namespace mayfly::bench
