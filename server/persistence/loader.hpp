// Decides which of the files on disk holds the data, and loads it.
//
// With the log on and both a log and a snapshot there, times of files decide nothing. The log is
// loaded if the snapshot is known to add nothing to it, and otherwise the user has to choose.
#pragma once

#include <optional>
#include <string>

#include "server/persistence/log_directory.hpp"
#include "server/persistence/log_reader.hpp"

namespace mayfly {

// It changes no file. Its methods throw DataError or DiskError.
class Loader {
 public:
  struct Outcome {
    std::string account;               // For the user: what was loaded, and why.
    std::optional<Manifest> manifest;  // If it was a log that has one.
    std::optional<TornEnd> torn_end;
    bool was_log = false;
  };

  Loader(const Settings& settings, Disk& disk, const LogDirectory& directory, Snapshots& snapshots,
         Dispatcher& dispatcher)
      : settings_(settings),
        disk_(disk),
        directory_(directory),
        snapshots_(snapshots),
        dispatcher_(dispatcher) {}

  Outcome load();

  bool has_snapshot() const { return disk_.exists(paths_.snapshot()); }
  void load_snapshot();

 private:
  std::optional<Manifest> read_manifest() const;
  Outcome load_log(std::optional<Manifest> manifest);
  std::optional<LogPosition> require_same_history(const Manifest& manifest) const;
  [[noreturn]] void refuse_to_choose(std::string_view reason) const;

  const Settings& settings_;
  Disk& disk_;
  const LogDirectory& directory_;
  Snapshots& snapshots_;
  Dispatcher& dispatcher_;
  DataPaths paths_{settings_};
  std::string log_path_;
};

}  // namespace mayfly
