#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "conf/settings.hpp"
#include "server/clients/client.hpp"
#include "server/dispatch/command.hpp"

namespace mayfly {

// The most recent commands that took longer than `slowlog-log-slower-than`.
class Slowlog {
 public:
  struct Record {
    uint64_t id;
    std::chrono::sys_seconds time;
    std::chrono::microseconds duration;
    std::vector<std::string> arguments;  // Shortened, and without secrets.
    std::string client_address;
    std::string client_name;
  };

  explicit Slowlog(const Settings& settings) : settings_(settings) {}

  bool is_slow(Duration duration) const {
    const std::chrono::microseconds threshold = settings_.slowlog_log_slower_than;
    return threshold.count() >= 0 &&
           std::chrono::floor<std::chrono::microseconds>(duration) >= threshold;
  }

  void add(const Command& command, Arguments arguments, const Client& client, WallTime time,
           Duration duration);

  // Newest first.
  const std::deque<Record>& records() const { return records_; }
  void clear() { records_.clear(); }

 private:
  const Settings& settings_;
  std::deque<Record> records_;
  uint64_t next_id_ = 0;
};

}  // namespace mayfly
