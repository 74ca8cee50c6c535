#pragma once

#include "bench/plan.hpp"
#include "bench/workloads.hpp"

namespace mayfly::bench {

// Adds a row for each of the dataset's workloads that the plan includes.
void measure_speed(const Plan& plan, const Dataset& dataset, Table& table);

}  // namespace mayfly::bench
