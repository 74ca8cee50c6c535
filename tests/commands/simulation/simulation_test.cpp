// MAYFLY_SEED replays one run and shows all that it did. With MAYFLY_RUNS it is the first of many.
#include "commands/simulation/simulation.hpp"

#include "support/environment.hpp"

namespace mayfly::test::simulation {
namespace {

constexpr uint64_t kUsualRuns = 50;
constexpr int kSteps = 300;

TEST(Simulated, APrimaryAndAReplicaKeepTheirPromisesThroughCrashesClockStepsAndPartitions) {
  const uint64_t chosen = setting("MAYFLY_SEED", 0);
  const uint64_t runs = setting("MAYFLY_RUNS", chosen == 0 ? kUsualRuns : 1);
  Tally tally;
  for (uint64_t run = 0; run < runs; ++run) {
    const uint64_t seed = std::max<uint64_t>(chosen, 1) + run;
    Simulation simulation(seed, tally);
    try {
      simulation.run(kSteps);
    } catch (const std::exception& error) {
      ADD_FAILURE() << (runs == 1 ? simulation.diary() : "") << "MAYFLY_SEED=" << seed << ": "
                    << error.what();
    }
  }
  for (const auto& [situation, count] : tally) {
    EXPECT_TRUE(count > 0 || runs < kUsualRuns) << "No run had a " << situation;
    RecordProperty(situation, count);
  }
}

}  // namespace
}  // namespace mayfly::test::simulation
