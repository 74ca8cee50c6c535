// Who runs on which core, and for how long.
#pragma once

#include <sys/types.h>

#include "bench/latencies.hpp"

namespace mayfly::bench {

// The first two cores that this process may use: one for the servers, and one for itself.
class Cores {
 public:
  // Moves the calling thread to the client's core. Throws if there are fewer than two.
  Cores();

  // Returns what `start` does. A process that it starts inherits the servers' core, threads and
  // all.
  template <typename Start>
  auto start_server(Start start) const {
    move_to(server_);
    auto server = start();
    move_to(client_);
    return server;
  }

 private:
  static void move_to(int core);

  int server_;
  int client_;
};

// Measures a process's user and kernel time: that of its threads, and of the children that it has
// waited for.
class CpuMeter {
 public:
  explicit CpuMeter(pid_t pid);

  Seconds used() const;

  // Waits until the process has all but stopped working, and returns what it has used by then.
  Seconds used_until_idle() const;

  double percent_of_core() const { return 100 * (used() / Seconds(Clock::now() - started_at_)); }

 private:
  pid_t pid_;
  Seconds used_before_;
  Clock::time_point started_at_ = Clock::now();
};

}  // namespace mayfly::bench
