#include "server/cron.hpp"

#include <algorithm>

#include "server/slice.hpp"

namespace mayfly {
namespace {

using namespace std::chrono_literals;

// A backlog this old gets as much time as the clients do, and an older one up to kMaxShare times.
constexpr Duration kEqualShareAge = 50ms;
constexpr double kMaxShare = 3;
constexpr int kAveragedTurns = 16;

constexpr Duration kRateSamplePeriod = 95ms;

}  // namespace

void Cron::server_cron() {
  const Settings& settings = parts_.settings;
  const SteadyTime now = parts_.clock.steady();
  if (may_expire()) {
    cycle_.start({.samples = static_cast<size_t>(settings.active_expire_samples),
                  .threshold_percent = static_cast<size_t>(settings.active_expire_threshold),
                  .budget = CycleRules::budget_for(tick_period(), settings.active_expire_effort)});
    sweep_.start(parts_.clock.wall());
  }
  parts_.clients.inspect_some(settings.hz);
  parts_.clients.enforce_total_limit();
  parts_.memory.tick(now);
  parts_.limit.tick();

  if (now >= next_rate_sample_) {
    next_rate_sample_ = now + kRateSamplePeriod;
    ServerStats& stats = parts_.stats;
    stats.command_rate.sample(stats.commands_processed, now);
    stats.input_rate.sample(stats.bytes_in, now);
    stats.output_rate.sample(stats.bytes_out, now);
  }
}

std::optional<SteadyTime> Cron::next_alarm() const {
  const auto next = earlier_of(parts_.blocked.next_timeout(), parts_.pause.ends_at());
  if (!expires_promptly() || sweep_.is_running()) return next;

  Deadline earliest;
  for (size_t index = 0; index < parts_.keyspace.index_count(); ++index) {
    earliest = std::min(earliest, parts_.keyspace.earliest(index));
  }
  const PreciseWallTime now = parts_.clock.precise_wall();
  if (earliest.has_passed(std::chrono::ceil<std::chrono::milliseconds>(now + tick_period()))) {
    return earlier_of(next, parts_.clock.steady() + (earliest.time() + 1ms - now));
  }
  return next;
}

void Cron::ring_alarm() {
  parts_.blocked.enforce_timeouts();
  if (const auto end = parts_.pause.ends_at(); end && *end <= parts_.clock.steady()) {
    parts_.pause.end();
  }
  if (expires_promptly()) sweep_.start(parts_.clock.wall());
}

// While work is left over the loop does not sleep, so the time between two slices is the time that
// clients took. Matching a growing share of it means that they cannot outrun the work they cause.
// A moving average spreads one long turn over many slices, so that a stall is not multiplied.
Duration Cron::slice_length(SteadyTime now) {
  if (!behind_since_) {
    behind_since_ = now;
    return kSlice;
  }
  clients_turn_ += (now - last_slice_end_ - clients_turn_) / kAveragedTurns;
  const std::chrono::duration<double> age = last_slice_end_ - *behind_since_;
  const double share = std::min(age / kEqualShareAge, kMaxShare);
  return std::max(kSlice, std::chrono::duration_cast<Duration>(clients_turn_ * share));
}

void Cron::run_slice() {
  const SteadyTime start = parts_.clock.steady();
  const SteadyTime until = start + slice_length(start);
  parts_.keyspace.gate().set_time(parts_.clock.wall());

  if (is_expiring()) expire(start, has_memory_work() ? start + (until - start) / 2 : until);
  last_slice_end_ = parts_.clock.steady();
  while (has_memory_work()) {
    parts_.limit.has_work() ? parts_.limit.step() : parts_.memory.step();
    last_slice_end_ = parts_.clock.steady();
    if (last_slice_end_ >= until) break;
  }
  if (!has_work()) behind_since_.reset();
}

// The sweep frees a key several times faster than sampling does, so when both have work it follows
// the cycle in every slice, and gets most of it.
void Cron::expire(SteadyTime from, SteadyTime until) {
  if (cycle_.is_running()) cycle_.run(is_sweeping() ? from + (until - from) / 8 : until);
  if (is_sweeping()) sweep_.run(parts_.keyspace.gate().now(), until);
}

void Cron::reset_stats() {
  cycle_.reset_stats();
  sweep_.reset_stats();
}

}  // namespace mayfly
