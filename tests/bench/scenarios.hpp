// The rows that follow one server through a story: memory use, expiry and idling.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/plan.hpp"
#include "bench/table.hpp"

namespace mayfly::bench {

// Starts another server of the kind that is being measured.
using Launch = std::function<std::unique_ptr<ServerProcess>(const ServerArguments&)>;

struct Scenario {
  std::string name;
  std::vector<Metric> metrics;

  // Gets a server that has just started, and returns a sample for each metric.
  std::function<std::vector<Sample>(const ServerProcess&)> play;

  // Instead of that, for a story that starts its servers itself.
  std::function<std::vector<Sample>(const Launch&)> direct;

  bool is_for_peers = true;
};

std::vector<Scenario> memory_scenarios();
std::vector<Scenario> expiry_scenarios();
std::vector<Scenario> storage_scenarios();
std::vector<Scenario> rule_scenarios();
std::vector<Scenario> scale_scenarios();

// Adds a row for each metric, if the plan includes any of them.
void measure_scenario(const Plan& plan, const Scenario& scenario, Table& table);

}  // namespace mayfly::bench
