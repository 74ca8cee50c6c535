#pragma once

#include "bench/plan.hpp"
#include "bench/table.hpp"

namespace mayfly::bench {

// Times every data command that the plan includes, and adds the rows with the worst ratio first.
void measure_commands(const Plan& plan, Table& table);

}  // namespace mayfly::bench
