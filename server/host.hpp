#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "conf/settings.hpp"

namespace mayfly {

// The process around the engine: what the engine asks of it, and cannot know or do by itself.
class Host {
 public:
  struct Identity {
    int64_t process_id = 0;
    std::string executable;
    std::string operating_system;
  };

  struct Usage {
    size_t resident_bytes = 0;
    size_t system_memory_bytes = 0;
    std::chrono::microseconds user_time{};
    std::chrono::microseconds system_time{};
  };

  virtual ~Host() = default;

  virtual Identity identity() const = 0;
  virtual Usage usage() const = 0;

  // What is allocated on the general heap. It is cheap to ask.
  virtual size_t heap_bytes() const = 0;

  // Returns the general heap's free pages to the kernel.
  virtual void trim_heap() = 0;

  // Acts on settings that CONFIG SET has changed. Throws ConfigError if it cannot.
  virtual void apply_settings(const Settings& previous) = 0;

  // Takes one turn of the loop from within a command, for all clients but the one that is running.
  virtual void serve_others() = 0;

  // Ends the process after this turn of the loop.
  virtual void request_shutdown() = 0;
};

}  // namespace mayfly
