#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "conf/settings.hpp"

namespace mayfly {

class Disk;

// Work that goes on beside the loop.
class Job {
 public:
  // A child process is killed, and a thread is left to finish.
  virtual ~Job() = default;

  virtual bool is_done() = 0;

  // Waits, and throws DiskError if the work has failed. Call it at most once.
  virtual void finish() = 0;
};

// A connection to another server, for which the whole of this one waits. Throws std::system_error.
class Conversation {
 public:
  virtual ~Conversation() = default;

  virtual void send(std::string_view bytes) = 0;

  // Without its end.
  virtual std::string receive_line() = 0;

  // Nothing has come that was not asked for, and the other side has not closed.
  virtual bool is_quiet() = 0;
};

// A stream of bytes that the loop does not wait for. Whatever happens to it brings on a turn.
class Link {
 public:
  virtual ~Link() = default;

  // It keeps what cannot be sent yet.
  virtual void send(std::string_view bytes) = 0;

  // Some of what has arrived, until the next call. More is taken in only as this is called.
  virtual std::string_view receive() = 0;

  // Why it has ended, once it has.
  virtual std::optional<std::string> end() const = 0;
};

// A child process that hands its parent a stream.
struct StreamingChild {
  using Work = std::function<void(const std::function<void(std::string_view)>& write)>;

  std::unique_ptr<Job> job;
  std::unique_ptr<Link> output;  // Null if it could not start.
};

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

  virtual Disk& disk() = 0;

  // A thread's work may only wait on the disk. A child has the memory as it is now and no open
  // file, and must not log. Failing to start counts as a failure of the work.
  virtual std::unique_ptr<Job> start_thread(std::function<void()> work) = 0;
  virtual std::unique_ptr<Job> start_child(const std::function<void()>& work) = 0;

  virtual StreamingChild start_streaming_child(const StreamingChild::Work& work) = 0;

  // To a primary, so over TLS if `tls-replication` says so.
  virtual std::unique_ptr<Link> connect(const std::string& host, const std::string& port) = 0;

  // `patience` is for each step.
  virtual std::unique_ptr<Conversation> converse(const std::string& host, const std::string& port,
                                                 std::chrono::milliseconds patience) = 0;

  // Takes one turn of the loop from within a command, for all clients but the one that is running.
  virtual void serve_others() = 0;

  // Ends the process after this turn of the loop.
  virtual void request_shutdown() = 0;
};

}  // namespace mayfly
