#include "bench/processor.hpp"

#include <sched.h>
#include <unistd.h>

#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "support/descriptor.hpp"
#include "support/scratch_directory.hpp"

namespace mayfly::bench {
namespace {

// proc(5) has these as fields 16 and 17, after the name in field 2, which may hold spaces.
Seconds children_time(const std::string& stat) {
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < 16; ++field) fields >> skipped;
  double user_ticks = 0;
  double kernel_ticks = 0;
  fields >> user_ticks >> kernel_ticks;
  return Seconds((user_ticks + kernel_ticks) / static_cast<double>(::sysconf(_SC_CLK_TCK)));
}

Seconds cpu_time(pid_t pid) {
  const std::filesystem::path process = "/proc/" + std::to_string(pid);
  Seconds total = children_time(test::read_file(process / "stat"));
  for (const auto& thread : std::filesystem::directory_iterator(process / "task")) {
    total += std::chrono::nanoseconds(std::stoll(test::read_file(thread.path() / "schedstat")));
  }
  return total;
}

}  // namespace

Cores::Cores() {
  cpu_set_t allowed;
  test::checked(::sched_getaffinity(0, sizeof allowed, &allowed), "sched_getaffinity");
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  if (cores.size() < 2) throw std::runtime_error("the benchmark needs two cores");
  server_ = cores[0];
  client_ = cores[1];
  move_to(client_);
}

void Cores::move_to(int core) {
  cpu_set_t only{};
  CPU_SET(core, &only);
  test::checked(::sched_setaffinity(0, sizeof only, &only), "sched_setaffinity");
}

CpuMeter::CpuMeter(pid_t pid) : pid_(pid), used_before_(cpu_time(pid)) {}

Seconds CpuMeter::used() const {
  return cpu_time(pid_) - used_before_;
}

// The kernel brings a running thread's account up to date at each tick, at least every 10 ms.
Seconds CpuMeter::used_until_idle() const {
  constexpr std::chrono::milliseconds kTick{10};
  for (Seconds before = used();;) {
    std::this_thread::sleep_for(kTick);
    const Seconds after = used();
    if (after - before < kTick / 20.0) return after;
    before = after;
  }
}

}  // namespace mayfly::bench
