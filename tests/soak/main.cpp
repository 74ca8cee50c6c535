#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <thread>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "soak/bad_clients.hpp"
#include "soak/phases.hpp"
#include "soak/writer.hpp"
#include "support/eventually.hpp"
#include "support/server_process.hpp"

namespace mayfly::soak {
namespace {

using namespace std::chrono_literals;

constexpr double kMaxRatio = 1.2;

constexpr std::size_t kFirstBytes = 600'000'000;
constexpr std::size_t kBytesPerStep = 400'000;
constexpr std::chrono::milliseconds kStep = 50ms;
constexpr std::int64_t kStepsPerBadClient = 5;
constexpr std::int64_t kStepsPerSample = 10;

struct Sample {
  double need_bytes;
  double resident_bytes;

  double ratio() const { return resident_bytes / need_bytes; }
};

// Returns the worst ratio.
double print_row(std::chrono::seconds time, std::string_view name, std::vector<Sample> samples) {
  std::ranges::sort(samples, {}, &Sample::ratio);
  const Sample& worst = samples.back();
  fmt::print("| {:4} s | {:27} | {:6.3f} | {:5.3f} | {:5.0f} MB | {:5.0f} MB |\n", time.count(),
             name, samples[samples.size() / 2].ratio(), worst.ratio(), worst.need_bytes / 1e6,
             worst.resident_bytes / 1e6);
  std::fflush(stdout);
  return worst.ratio();
}

bool holds_bound(std::chrono::seconds length, int scale, std::uint64_t seed) {
  // Unlike a ServerProcess, this keeps the log and the snapshots.
  const test::ReservedPort reserved;
  const std::uint16_t port = reserved.port();
  const test::ChildProcess server(test::mayfly_binary(),
                                  {"--bind", "127.0.0.1", "--port", std::to_string(port)});
  if (!test::eventually([&] { return test::answers(port); })) {
    throw std::runtime_error("the server did not start:\n" + server.log());
  }

  Random random(seed);
  Writer writer(test::RespClient::tcp(port), random, scale);
  BadClients bad_clients(port, random);
  for (std::size_t step = 0; step < scale * kFirstBytes / kBytesPerStep; ++step) {
    writer.write(kPhases[step % kPhases.size()], kBytesPerStep);
  }

  fmt::print("|   Time | Writing                     | Median | Worst |     Need | Resident |\n");
  fmt::print("| -----: | --------------------------- | -----: | ----: | -------: | -------: |\n");
  double worst = 0;
  auto next_step = std::chrono::steady_clock::now();
  for (std::chrono::seconds time = 0s; time < length; time += kPhaseLength) {
    const Phase& phase = kPhases[time / kPhaseLength % kPhases.size()];
    std::vector<Sample> samples;
    for (std::int64_t step = 1; step <= kPhaseLength / kStep; ++step) {
      writer.write(phase, kBytesPerStep);
      if (step % kStepsPerBadClient == 0) bad_clients.turn_over();
      if (step % kStepsPerSample == 0) {
        samples.push_back({.need_bytes = static_cast<double>(writer.need_bytes()),
                           .resident_bytes = static_cast<double>(server.resident_bytes())});
      }
      std::this_thread::sleep_until(next_step += kStep);
    }
    worst = std::max(worst, print_row(time + kPhaseLength, phase.name, std::move(samples)));
  }

  if (!bad_clients.are_forgotten(1)) throw std::runtime_error("a vanished client is still held");
  fmt::print(
      "\n{} clients stalled and vanished. Resident memory reached {:.3f} times the need: {}.\n",
      bad_clients.count_so_far(), worst, worst <= kMaxRatio ? "passed" : "FAILED");
  return worst <= kMaxRatio;
}

int run(int argc, char** argv) {
  int minutes = 20;
  int scale = 1;
  std::uint64_t seed = 1;
  CLI::App options(fmt::format(
      "Fails if a server's resident memory ever passes {} times what its live data needs.",
      kMaxRatio));
  options.footer(
      "MAYFLY_SERVER names another binary. A row's need and resident memory are those of its worst "
      "sample.");
  options.option_defaults()->always_capture_default();
  options.add_option("--minutes", minutes, "Length of the run")->check(CLI::PositiveNumber);
  options.add_option("--scale", scale, "Multiplies the TTLs, and so the live data")
      ->check(CLI::PositiveNumber);
  options.add_option("--seed", seed, "Chooses the sizes, TTLs and stalls");
  CLI11_PARSE(options, argc, argv);
  return holds_bound(std::chrono::minutes(minutes), scale, seed) ? 0 : 1;
}

}  // namespace
}  // namespace mayfly::soak

int main(int argc, char** argv) {
  try {
    return mayfly::soak::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "mayfly-soak: {}\n", error.what());
    return 1;
  }
}
