#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <numeric>
#include <string>

#include "expire/clock.hpp"

namespace mayfly {

// How fast a counter has been growing, over its last few readings.
class Rate {
 public:
  void sample(uint64_t total, SteadyTime now) {
    if (sampled_at_ != SteadyTime{} && now > sampled_at_) {
      const std::chrono::duration<double> elapsed = now - sampled_at_;
      recent_[next_++ % recent_.size()] = static_cast<double>(total - total_) / elapsed.count();
    }
    total_ = total;
    sampled_at_ = now;
  }

  double per_second() const {
    return std::accumulate(recent_.begin(), recent_.end(), 0.0) / kReadings;
  }

 private:
  static constexpr int kReadings = 16;

  std::array<double, kReadings> recent_{};
  size_t next_ = 0;
  uint64_t total_ = 0;
  SteadyTime sampled_at_;
};

struct ExpiryStreamStats {
  uint64_t entries = 0;
  uint64_t trimmed_unread = 0;
  uint64_t undelivered = 0;   // The stream could not take them.
  uint64_t evicted_keys = 0;  // They would have made an entry.
};

// The server's counters, which CONFIG RESETSTAT clears.
struct ServerStats {
  uint64_t connections_received = 0;
  uint64_t connections_rejected = 0;
  uint64_t clients_evicted = 0;
  uint64_t commands_processed = 0;
  uint64_t renewals = 0;  // Of sliding deadlines.
  ExpiryStreamStats expiry_streams;
  uint64_t full_syncs = 0;
  uint64_t partial_syncs = 0;
  uint64_t refused_partial_syncs = 0;
  uint64_t error_replies = 0;
  uint64_t reads = 0;
  uint64_t writes = 0;
  uint64_t bytes_in = 0;
  uint64_t bytes_out = 0;
  uint64_t query_buffer_disconnections = 0;
  uint64_t output_buffer_disconnections = 0;
  std::array<uint64_t, 5> access_denials{};  // By Denial::Subject.
  std::map<std::string, uint64_t, std::less<>> errors_by_code;
  Rate command_rate;
  Rate input_rate;
  Rate output_rate;
};

}  // namespace mayfly
