// Times commands, and moves the keyspace's time on between them.
//
// Reading the clock costs about a quarter of a pipelined GET, so brief commands are timed by
// sampling, and run on the time that was read before their batch. Every other command is timed,
// which also brings the keyspace's time up to date. None is brief whose request, value or reply is
// large.
#pragma once

#include "conf/settings.hpp"
#include "server/diagnostics/latency_monitor.hpp"
#include "server/diagnostics/slowlog.hpp"
#include "storage/gate.hpp"

namespace mayfly {

class Timekeeper {
 public:
  Timekeeper(const Settings& settings, const Clock& clock, Gate& gate, Slowlog& slowlog,
             LatencyMonitor& latency)
      : settings_(settings), clock_(clock), gate_(gate), slowlog_(slowlog), latency_(latency) {}

  // Brings the keyspace's time up to date, and returns the steady time. It is due before a batch of
  // requests: they have all arrived by then, so one reading serves them until one of them is slow.
  SteadyTime read_clock();
  SteadyTime last_reading() const { return last_reading_; }

  // It is held for as long as a transaction or a script runs, and the keyspace's time stands still.
  bool is_held() const { return is_held_; }
  void set_held(bool held) { is_held_ = held; }

  // Calls execute(), which runs a request of `size` bytes and writes to `output`.
  template <class Execute>
  void time(const Client& client, Command& command, Arguments arguments, size_t size,
            const OutputBuffer& output, Execute execute);

 private:
  // A request or reply past this size is not brief, whatever the command.
  static constexpr size_t kBriefBytes = 8 * 1024;

  // One in this many brief calls is timed, after as many to begin with. A prime does not fall in
  // step with pipelines.
  static constexpr uint64_t kSamplingPeriod = 127;

  // A slow log this sensitive could catch a brief command, so all are timed.
  static constexpr uint64_t kBriefMicroseconds = 100;

  void account(const Client& client, Command& command, Arguments arguments, SteadyTime start,
               uint64_t weight);

  const Settings& settings_;
  const Clock& clock_;
  Gate& gate_;
  Slowlog& slowlog_;
  LatencyMonitor& latency_;
  SteadyTime last_reading_;
  SteadyTime wall_read_at_;
  bool reading_is_fresh_ = false;  // No command has run since.
  bool is_held_ = false;
};

template <class Execute>
void Timekeeper::time(const Client& client, Command& command, Arguments arguments, size_t size,
                      const OutputBuffer& output, Execute execute) {
  const uint64_t calls = command.stats.calls;
  const bool is_timed =
      !command.has(kBrief) || size > kBriefBytes || calls < kSamplingPeriod ||
      static_cast<uint64_t>(settings_.slowlog_log_slower_than.count()) < kBriefMicroseconds;
  const bool is_sampled = !is_timed && calls % kSamplingPeriod == 0;
  if (is_sampled || (is_timed && (!reading_is_fresh_ || is_held_))) last_reading_ = clock_.steady();

  const SteadyTime start = last_reading_;
  const size_t replied_before = output.size();
  const uint64_t boxes_before = gate_.boxes_met();
  execute();
  reading_is_fresh_ = false;

  // One that turns out not to be brief is charged for the brief ones before it, which add little.
  // Within a script there may be anything before it, and the script is timed anyway.
  const bool was_long =
      gate_.boxes_met() != boxes_before || output.size() - replied_before > kBriefBytes;
  if (is_timed || (was_long && !is_held_)) {
    account(client, command, arguments, start, 1);
  } else if (is_sampled) {
    account(client, command, arguments, start, kSamplingPeriod);
  }
}

}  // namespace mayfly
