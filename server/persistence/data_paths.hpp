#pragma once

#include <string>

#include "conf/settings.hpp"

namespace mayfly {

// Where the data files are. The names are Redis's, but for the locks and the drafts.
class DataPaths {
 public:
  explicit DataPaths(const Settings& settings) : settings_(settings) {}

  const std::string& directory() const { return settings_.dir; }
  std::string snapshot() const { return in_directory(settings_.dbfilename); }
  std::string snapshot_draft() const { return in_directory("temp-" + settings_.dbfilename); }
  std::string snapshot_lock() const { return snapshot() + ".lock"; }

  // Before 7.0, Redis kept its log in one file.
  std::string single_file_log() const { return in_directory(log_name()); }

  const std::string& log_name() const { return settings_.appendfilename; }
  std::string log_directory() const { return in_directory(settings_.appenddirname); }
  std::string in_log(const std::string& name) const { return log_directory() + '/' + name; }
  std::string manifest() const { return in_log(log_name() + ".manifest"); }
  std::string manifest_draft() const { return in_log("temp-" + log_name() + ".manifest"); }
  std::string first_manifest_draft() const { return manifest_draft() + ".first"; }
  std::string log_lock() const { return in_log(log_name() + ".lock"); }

 private:
  std::string in_directory(const std::string& name) const {
    return directory().ends_with('/') ? directory() + name : directory() + '/' + name;
  }

  const Settings& settings_;
};

}  // namespace mayfly
