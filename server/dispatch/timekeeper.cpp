#include "server/dispatch/timekeeper.hpp"

namespace mayfly {
namespace {

// How far the keyspace's time may trail within a batch.
constexpr Duration kWallClockSlack = std::chrono::microseconds(20);

}  // namespace

SteadyTime Timekeeper::read_clock() {
  reading_is_fresh_ = true;
  if (is_held_) return last_reading_ = clock_.steady();
  gate_.set_time(clock_.wall());
  return wall_read_at_ = last_reading_ = clock_.steady();
}

// Charges the time since `start` to a command that stands for `weight` calls.
void Timekeeper::account(const Client& client, Command& command, Arguments arguments,
                         SteadyTime start, uint64_t weight) {
  last_reading_ = clock_.steady();
  reading_is_fresh_ = true;
  const Duration duration = last_reading_ - start;

  // A brief command that took long was an exception, or was interrupted.
  if (duration > std::chrono::microseconds(kBriefMicroseconds)) {
    weight = 1;
    latency_.record(command.has(kFast) ? "fast-command" : "command", gate_.now(), duration);
  }
  const auto nanoseconds = static_cast<uint64_t>(std::chrono::nanoseconds(duration).count());
  command.stats.nanoseconds += weight * nanoseconds;
  if (settings_.latency_tracking) command.stats.latency_nanoseconds.record(nanoseconds, weight);
  if (slowlog_.is_slow(duration) && !command.has(kSkipSlowlog)) {
    slowlog_.add(command, arguments, client, gate_.now(), duration);
  }
  if (!is_held_ && last_reading_ - wall_read_at_ > kWallClockSlack) read_clock();
}

}  // namespace mayfly
