// The list of the files that make up the log: a base, and the increments to replay on top of it.
//
// It is in Redis's format. What Mayfly adds is in a comment, which Redis skips, and drops when it
// next rewrites the log.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mayfly {

struct Manifest {
  struct Part {
    std::string name;
    uint64_t number = 0;
  };

  // Throws DataError, which gives the line.
  static Manifest parse(std::string_view text);
  std::string text() const;

  // Of one base and one increment.
  static Manifest of_generation(const std::string& log_name, uint64_t number);

  // The number in a file's name, if that is the name of a part of this log.
  static std::optional<uint64_t> number_in(std::string_view file_name, std::string_view log_name);

  // In the order of replay.
  std::vector<Part> parts() const;

  std::optional<Part> base;
  std::vector<Part> increments;

  // These stay the same through rewrites. A log that Redis wrote has neither.
  std::string identity;
  std::string superseded_snapshot;  // The fingerprint of the one that was there when the log began.
};

// How far a log had been written, as a snapshot records it.
struct LogPosition {
  // The offset in an increment that is no longer kept up, while no new log has taken its place.
  static constexpr uint64_t kLeftBehind = INT64_MAX;

  static std::optional<LogPosition> parse(std::string_view text);
  std::string text() const;

  std::string identity;
  uint64_t increment = 0;
  uint64_t offset = 0;
};

}  // namespace mayfly
