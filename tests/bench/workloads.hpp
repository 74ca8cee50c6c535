// The rows that measure CPU time a request.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/load_generator.hpp"
#include "bench/table.hpp"

namespace mayfly::bench {

struct Workload {
  std::string name;
  Load load;
  Target target;

  // For a load that grows the data. Each round then starts from a fresh dataset and makes this many
  // passes over the templates, so that a faster server does not get a bigger job.
  uint64_t passes = 0;

  // If not 0, adds a row with this target: the server's speed as a share of a FixedReplyServer's.
  double share_of_fixed_reply = 0;

  // How many clients listen to "channel" meanwhile.
  size_t subscribers = 0;
};

// Data that is loaded once, and the workloads that run on it. They must leave it as they found it,
// but for the contents of values and for deadlines.
struct Dataset {
  std::vector<std::string> setup;  // Templates, for fill_and_settle().
  Population population;
  std::vector<Workload> workloads;
  std::vector<std::string> arguments;  // For the servers.
  bool has_replica = false;            // It runs on the client's core, and its time does not count.
  Transport transport = Transport::Tcp;
};

inline constexpr Pipelines kWide{50, 32};
inline constexpr Pipelines kMedium{20, 64};
inline constexpr Pipelines kDeep{20, 128};
inline constexpr Population kMillionKeys{.keys = 1'000'000};
inline constexpr Population kThreeMillionKeys{.keys = 3'000'000};

inline constexpr const char* kFiveFields =
    "HSET {key} name alice city lisbon plan free hits 1000 lang en";
inline constexpr size_t kFiveFieldsBytes = 41;

std::vector<Dataset> string_datasets();
std::vector<Dataset> collection_datasets();
std::vector<Dataset> application_datasets();
std::vector<Dataset> storage_datasets();
std::vector<Dataset> traffic_datasets();

}  // namespace mayfly::bench
