#pragma once

#include <optional>

#include "server/persistence/persistence.hpp"
#include "server/replication/failover.hpp"

namespace mayfly {

// Stops the server, unless that would lose data which it has been told to keep.
class Shutdown {
 public:
  struct Options {
    std::optional<bool> saves;  // By default, if there are save points.
    bool is_forced = false;
    bool waits_for_replicas = true;
  };

  struct Parts {
    const Settings& settings;
    const Clock& clock;
    Host& host;
    Pause& pause;
    const Dispatcher& dispatcher;
    const Snapshots& snapshots;
    Persistence& persistence;
    Replication& replication;
  };

  explicit Shutdown(const Parts& parts) : parts_(parts) {}

  // If it returns true, no further command runs, and the process ends once replicas have the last.
  bool attempt(Options options);
  bool has_begun() const { return ends_by_.has_value(); }

  // A signal may come in the middle of a script, whose half-done work must not be saved. poll()
  // acts on it as soon as that is safe.
  void on_signal(const std::vector<std::string>& option_words);
  void poll();

 private:
  bool has_lagging_replica();

  Parts parts_;
  std::optional<Options> signalled_;
  std::optional<SteadyTime> ends_by_;
};

}  // namespace mayfly
