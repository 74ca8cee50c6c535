#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/persistence/snapshots.hpp"

namespace mayfly {

// The last file ends within a command or a transaction, as a crash may leave it.
struct TornEnd {
  std::string path;
  uint64_t whole_size;
  uint64_t size;
};

// Loads the files of a log in order. Each is commands, and the first may begin with a snapshot. It
// changes no file. Any other damage throws DataError.
std::optional<TornEnd> replay_log(const std::vector<std::string>& paths, Disk& disk,
                                  Snapshots& snapshots, Dispatcher& dispatcher);

}  // namespace mayfly
