// GET and SET as traffic differs: by value size, connections, transport, and mix.
#include <fmt/format.h>

#include "bench/workloads.hpp"

namespace mayfly::bench {
namespace {

std::string set_request(std::string_view key, size_t value_bytes, std::chrono::seconds ttl) {
  return fmt::format("SET {} {} EX {}", key, std::string(value_bytes, 'v'), ttl.count());
}

// A row of GET and one of SET EX, for each shape of pipelines.
Dataset get_and_set(std::string_view name, size_t value_bytes, Population population,
                    std::initializer_list<std::pair<Pipelines, Target>> shapes,
                    Transport transport = Transport::Tcp) {
  const std::string set = set_request("{key}", value_bytes, std::chrono::hours(1));
  Dataset dataset{.setup = {set}, .population = population, .transport = transport};
  for (const auto& [pipelines, target] : shapes) {
    dataset.workloads.push_back({fmt::format("{}: GET", name), {{"GET {key}"}, pipelines}, target});
    dataset.workloads.push_back({fmt::format("{}: SET EX", name), {{set}, pipelines}, target});
  }
  return dataset;
}

// So many requests of a mix: writes with a TTL, or else reads.
struct Share {
  size_t requests;
  std::optional<std::chrono::seconds> ttl;
};

// After the statistics in Yang, Yue and Rashmi, "A large scale analysis of hundreds of in-memory
// cache clusters at Twitter", OSDI 2020.
Dataset mix(std::string_view name, size_t key_bytes, size_t value_bytes, double skew,
            std::initializer_list<Share> shares) {
  const std::string key = std::string(key_bytes - kKeyBytes, 'k') + "{any-key}";
  std::vector<std::string> requests;
  for (const auto& [count, ttl] : shares) {
    requests.insert(requests.end(), count,
                    ttl ? set_request(key, value_bytes, *ttl) : "GET " + key);
  }
  std::ranges::shuffle(requests, std::mt19937(1));
  const Pipelines pipelines{50, requests.size()};
  return {{set_request(key, value_bytes, std::chrono::hours(1))},
          {.keys = kMillionKeys.keys, .skew = skew},
          {{fmt::format("Twitter mix, {}", name), {requests, pipelines}, times_better(2)}}};
}

}  // namespace

std::vector<Dataset> traffic_datasets() {
  using namespace std::chrono_literals;
  constexpr Target kTwice = times_better(2);
  return {
      get_and_set("4 KB values", 4096, {.keys = 100'000}, {{{20, 16}, kKernelBound}}),
      get_and_set("1 MB values", 1 << 20, {.keys = 200}, {{{4, 1}, kKernelBound}}),
      get_and_set("connections", kValueBytes, kMillionKeys,
                  {{{1, 1}, kKernelBound},
                   {{1, 128}, kTwice},
                   {{5000, 1}, kKernelBound},
                   {{5000, 32}, kTwice}}),
      get_and_set("TLS", kValueBytes, kMillionKeys,
                  {{{50, 1}, kKernelBound}, {{50, 32}, kKernelBound}}, Transport::Tls),
      get_and_set("TLS and 1 MB values", 1 << 20, {.keys = 200}, {{{4, 1}, kKernelBound}},
                  Transport::Tls),
      get_and_set("Unix socket", kValueBytes, kMillionKeys,
                  {{{50, 1}, kKernelBound}, {{50, 32}, kTwice}}, Transport::Unix),
      mix("91% reads, Zipf 1.2", 20, 273, 1.2, {{30, {}}, {3, 1h}}),
      mix("94% writes", 41, 15, 0, {{2, {}}, {32, 60s}}),
      mix("long and short TTLs", 32, 699, 0, {{21, {}}, {15, 14 * 24h}, {4, 60s}, {2, 1h}}),
  };
}

}  // namespace mayfly::bench
