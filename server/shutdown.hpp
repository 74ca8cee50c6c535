#pragma once

#include <optional>

#include "server/pause.hpp"
#include "server/persistence/persistence.hpp"

namespace mayfly {

// Stops the server, unless that would lose data which it has been told to keep.
class Shutdown {
 public:
  struct Options {
    std::optional<bool> saves;  // By default, if there are save points.
    bool is_forced = false;
  };

  Shutdown(const Settings& settings, Host& host, Persistence& persistence, Dispatcher& dispatcher,
           const Snapshots& snapshots)
      : settings_(settings),
        host_(host),
        persistence_(persistence),
        dispatcher_(dispatcher),
        snapshots_(snapshots) {}

  // If it returns true, no further command runs.
  bool attempt(Options options);
  bool has_begun() const { return has_begun_; }

  // A signal may come in the middle of a script, whose half-done work must not be saved. poll()
  // acts on it as soon as that is safe.
  void on_signal(const std::vector<std::string>& option_words);
  void poll();

 private:
  const Settings& settings_;
  Host& host_;
  Persistence& persistence_;
  Dispatcher& dispatcher_;
  const Snapshots& snapshots_;
  std::optional<Options> signalled_;
  bool has_begun_ = false;
};

}  // namespace mayfly
