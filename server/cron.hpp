// Everything that the server does without being asked. server_cron() runs `hz` times a second and
// starts the work; run_slice() does it, a little in each turn of the loop, between clients.
#pragma once

#include "conf/settings.hpp"
#include "expire/sampled_cycle.hpp"
#include "expire/sweep.hpp"
#include "server/clients/blocked_clients.hpp"
#include "server/clients/clients.hpp"
#include "server/clients/pause.hpp"
#include "server/diagnostics/stats.hpp"
#include "server/memory/memory_keeper.hpp"
#include "server/memory/memory_limit.hpp"
#include "storage/keyspace.hpp"

namespace mayfly {

class Cron {
 public:
  struct Parts {
    const Settings& settings;
    const Clock& clock;
    Keyspace& keyspace;
    Clients& clients;
    BlockedClients& blocked;
    Pause& pause;
    MemoryKeeper& memory;
    MemoryLimit& limit;
    ServerStats& stats;
  };

  explicit Cron(const Parts& parts)
      : parts_(parts), cycle_(parts.keyspace, parts.clock), sweep_(parts.keyspace, parts.clock) {}

  Duration tick_period() const { return Duration(std::chrono::seconds(1)) / parts_.settings.hz; }

  // The serverCron tick.
  void server_cron();

  // What does not wait for a tick: timeouts, the end of a pause, and expiry while someone is told
  // of it. Ringing early does no harm.
  std::optional<SteadyTime> next_alarm() const;
  void ring_alarm();

  // While there is work, the loop must not sleep.
  bool has_work() const { return is_expiring() || has_memory_work(); }
  void run_slice();

  // When off, keys are freed only lazily. For DEBUG SET-ACTIVE-EXPIRE.
  void set_active_expiry(bool enabled) { active_expiry_ = enabled; }

  const SampledCycle::Stats& cycle_stats() const { return cycle_.stats(); }
  Duration sweep_time() const { return sweep_.time_spent(); }
  void reset_stats();

 private:
  bool may_expire() const {
    return active_expiry_ && parts_.keyspace.gate().mode() == ExpiryMode::Delete;
  }
  bool is_sweeping() const { return sweep_.is_running() && parts_.settings.active_expire_sweep; }
  bool is_expiring() const { return (cycle_.is_running() || is_sweeping()) && may_expire(); }
  bool expires_promptly() const {
    return parts_.keyspace.gate().is_expiry_observed() && may_expire() &&
           parts_.settings.active_expire_sweep;
  }
  bool has_memory_work() const { return parts_.limit.has_work() || parts_.memory.has_work(); }
  Duration slice_length(SteadyTime now);
  void expire(SteadyTime from, SteadyTime until);

  Parts parts_;
  SampledCycle cycle_;
  Sweep sweep_;
  bool active_expiry_ = true;
  std::optional<SteadyTime> behind_since_;  // Work has been left over after every slice since.
  SteadyTime last_slice_end_;
  Duration clients_turn_{};  // The usual time between two slices.
  SteadyTime next_rate_sample_;
};

}  // namespace mayfly
