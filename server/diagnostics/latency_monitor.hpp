#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <string_view>

#include "conf/settings.hpp"
#include "expire/clock.hpp"

namespace mayfly {

// For each kind of event, the recent seconds in which one took `latency-monitor-threshold` or more.
class LatencyMonitor {
 public:
  struct Spike {
    std::chrono::sys_seconds time;
    std::chrono::milliseconds length;  // The worst of that second.
  };

  struct History {
    std::deque<Spike> spikes;  // Oldest first, and never empty.
    std::chrono::milliseconds worst{};
  };

  explicit LatencyMonitor(const Settings& settings) : settings_(settings) {}

  bool is_on() const { return settings_.latency_monitor_threshold.count() > 0; }

  // `event` is a literal.
  void record(std::string_view event, WallTime now, Duration duration) {
    constexpr size_t kMaxSpikes = 160;
    const Spike spike{std::chrono::floor<std::chrono::seconds>(now),
                      std::chrono::floor<std::chrono::milliseconds>(duration)};
    if (!is_on() || spike.length < settings_.latency_monitor_threshold) return;
    auto& [spikes, worst] = events[event];
    if (spikes.empty() || spikes.back().time != spike.time) spikes.push_back(spike);
    if (spikes.size() > kMaxSpikes) spikes.pop_front();
    spikes.back().length = std::max(spikes.back().length, spike.length);
    worst = std::max(worst, spike.length);
  }

  std::map<std::string_view, History> events;

 private:
  const Settings& settings_;
};

}  // namespace mayfly
