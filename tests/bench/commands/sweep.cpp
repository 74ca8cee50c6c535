#include "bench/commands/sweep.hpp"

#include <fmt/format.h>

#include "bench/commands/specimen.hpp"

namespace mayfly::bench {
namespace {

// There are some 800 rows, so each gets this share of the others' time.
constexpr double kShareOfRound = 0.08;

// One server with a subject on it.
class Runner {
 public:
  Runner(const Plan& plan, const Contender& contender, const Subject& subject, Shape shape)
      : server_(plan.start(contender, {})),
        sink_(contender.binary),
        specimen_(*server_, sink_.port(), subject, shape),
        time_(plan.seconds_per_round * kShareOfRound) {}

  // What the server puts off, such as freeing a large value, counts too.
  Sample measure(const Trial& trial) {
    LoadGenerator generator = specimen_.prepare(trial);
    CpuMeter(server_->pid()).used_until_idle();
    const CpuMeter cpu(server_->pid());
    const Throughput result = generator.run({time_, specimen_.most_passes(trial)});
    return {cpu.used_until_idle().count() * 1e9 / static_cast<double>(result.requests)};
  }

 private:
  std::unique_ptr<ServerProcess> server_;
  ServerProcess sink_;  // On the client's core.
  Specimen specimen_;
  Seconds time_;
};

void sweep(const Plan& plan, const Subject& subject, Shape shape, std::vector<Row>& rows) {
  std::array<std::optional<Runner>, kServerNames.size()> runners;
  for (const Trial& trial : subject.trials) {
    Row row{{fmt::format("command `{}` on {} {}", trial.request, shape.name, subject.name), "ns",
             shape.is_bound_by_copying ? kKernelBound : times_better(1)}};
    if (!plan.includes(row.metric.name)) continue;
    for (int round = 0; round < plan.rounds; ++round) {
      for (const Contender& contender : plan.contenders) {
        std::optional<Runner>& runner = runners[contender.column];
        if (!runner) runner.emplace(plan, contender, subject, shape);
        try {
          row.samples[contender.column].push_back(runner->measure(trial));
        } catch (const UnknownCommand&) {
          if (contender.column == 0) throw;  // Only a peer is excused.
        } catch (const std::runtime_error& error) {
          throw std::runtime_error(fmt::format("{}, {}: {}", kServerNames[contender.column],
                                               row.metric.name, error.what()));
        }
      }
    }
    rows.push_back(std::move(row));
  }
}

}  // namespace

void measure_commands(const Plan& plan, Table& table) {
  std::vector<Row> rows;
  for (const Subject& subject : subjects()) {
    for (const Shape shape : subject.shapes) sweep(plan, subject, shape, rows);
  }
  std::ranges::stable_sort(rows, {},
                           [](const Row& row) { return row.advantage().value_or(HUGE_VAL); });

  Samples ratios;
  for (Row& row : rows) {
    if (const auto ratio = row.advantage()) ratios.front().push_back({*ratio});
    table.add(std::move(row));
  }
  if (const size_t count = ratios.front().size(); count > 0) {
    table.add({{fmt::format("median ratio of those {} rows", count), "", at_least(2)}, ratios});
  }
}

}  // namespace mayfly::bench
