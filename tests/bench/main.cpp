#include <sys/resource.h>

#include <cstdio>
#include <exception>

#include <CLI/CLI.hpp>
#include <fmt/os.h>

#include "bench/chart.hpp"
#include "bench/commands/sweep.hpp"
#include "bench/scenarios.hpp"
#include "bench/speed.hpp"

namespace mayfly::bench {
namespace {

// A row has 5,000 connections, and the usual soft limit is 1,024 files. The servers inherit this.
void raise_file_limit() {
  rlimit files{};
  test::checked(::getrlimit(RLIMIT_NOFILE, &files), "getrlimit");
  files.rlim_cur = files.rlim_max;
  test::checked(::setrlimit(RLIMIT_NOFILE, &files), "setrlimit");
}

int run(int argc, char** argv) {
  const std::vector<std::string> names{"mayfly", "redis", "valkey"};
  const std::array binaries{test::mayfly_binary, test::redis_binary, test::valkey_binary};
  std::vector<std::string> servers = names;
  std::string chart_path;
  Plan plan;

  CLI::App options("Measures Mayfly, Redis and Valkey in turn, and prints one Markdown table.");
  options.footer(
      "MAYFLY_SERVER, MAYFLY_REDIS_SERVER and MAYFLY_VALKEY_SERVER name the binaries.\n"
      "Servers run on the first core allowed and the client on the second: choose with taskset.");
  options.option_defaults()->always_capture_default();
  options.add_option("rows", plan.row_filters, "Only rows whose names contain one of these");
  options.add_option("--servers", servers, "Servers to measure, separated by commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(names));
  options.add_option("--rounds", plan.rounds, "Rounds of a speed row; the median is shown")
      ->check(CLI::PositiveNumber);
  options.add_option("--seconds", plan.seconds_per_round, "Length of such a round")
      ->check(CLI::PositiveNumber);
  options.add_option("--scenario-rounds", plan.scenario_rounds, "Rounds of the other rows")
      ->check(CLI::PositiveNumber);
  options.add_option("--chart", chart_path, "Also draw the chart, into this SVG file");
  CLI11_PARSE(options, argc, argv);

  for (size_t column = 0; column < names.size(); ++column) {
    if (std::ranges::contains(servers, names[column])) {
      plan.contenders.push_back({column, binaries[column]()});
    }
  }
  raise_file_limit();
  Table table;
  for (const auto group : {string_datasets, collection_datasets, application_datasets,
                           storage_datasets, traffic_datasets}) {
    for (const Dataset& dataset : group()) measure_speed(plan, dataset, table);
  }
  for (const auto group :
       {memory_scenarios, expiry_scenarios, storage_scenarios, rule_scenarios, scale_scenarios}) {
    for (const Scenario& scenario : group()) measure_scenario(plan, scenario, table);
  }
  measure_commands(plan, table);
  if (!chart_path.empty()) {
    const std::string chart = draw_chart(table);
    fmt::output_file(chart_path).print("{}", chart);
  }
  return 0;
}

}  // namespace
}  // namespace mayfly::bench

int main(int argc, char** argv) {
  try {
    return mayfly::bench::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "mayfly-bench: {}\n", error.what());
    return 1;
  }
}
