// The rows that follow one server through a story: memory use, expiry and idling.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/plan.hpp"
#include "bench/table.hpp"

namespace mayfly::bench {

struct Scenario {
  std::string name;
  std::vector<Metric> metrics;

  // Gets a server that has just started, and returns a sample for each metric.
  std::function<std::vector<Sample>(const ServerProcess&)> play;
};

std::vector<Scenario> memory_scenarios();
std::vector<Scenario> expiry_scenarios();

// Prints a row for each metric, if the plan includes any of them.
void measure_scenario(const Plan& plan, const Scenario& scenario);

}  // namespace mayfly::bench
