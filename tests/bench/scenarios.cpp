#include "bench/scenarios.hpp"

namespace mayfly::bench {

void measure_scenario(const Plan& plan, const Scenario& scenario, Table& table) {
  std::vector<Metric> rows = scenario.metrics;
  for (Metric& row : rows) row.name = scenario.name + ": " + row.name;
  if (std::ranges::none_of(rows, [&](const Metric& row) { return plan.includes(row.name); }))
    return;

  std::vector<Samples> samples(rows.size());
  for (int round = 0; round < plan.scenario_rounds; ++round) {
    for (const Contender& contender : plan.contenders) {
      if (contender.column != 0 && !scenario.is_for_peers) continue;
      const Launch launch = [&](const auto& arguments) { return plan.start(contender, arguments); };
      const std::vector<Sample> played =
          scenario.play ? scenario.play(*launch({})) : scenario.direct(launch);
      for (size_t row = 0; row < rows.size(); ++row) {
        samples[row][contender.column].push_back(played.at(row));
      }
    }
  }
  for (size_t row = 0; row < rows.size(); ++row) table.add({rows[row], samples[row]});
}

}  // namespace mayfly::bench
