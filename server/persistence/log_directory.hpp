// The log's folder, and the steps by which one set of files takes the place of another.
//
// New files count for nothing until the manifest names them, and the manifest is replaced by a
// rename. So a crash at any point leaves a whole log, the old or the new. Whatever fails throws
// DiskError.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/disk.hpp"
#include "server/host.hpp"
#include "server/persistence/data_paths.hpp"
#include "server/persistence/manifest.hpp"

namespace mayfly {

// Holds a lock file for as long as the result lives, or throws DiskError if another server does.
std::unique_ptr<File> lock_for_writing(Disk& disk, const std::string& lock_path,
                                       const std::string& guarded_path);

class LogDirectory {
 public:
  LogDirectory(Host& host, const DataPaths& paths)
      : host_(host), disk_(host.disk()), paths_(paths) {}

  // Makes the folder if need be, and keeps other servers from writing this log.
  void claim();
  void release() { lock_.reset(); }

  // The files that are named as parts of this log, whether the manifest lists them or not.
  std::vector<std::string> list_parts() const;

  // Names for a base and an increment that no file has.
  Manifest next_generation();

  // The draft is written before any file that it names, so it accounts for what a crash leaves.
  // That of a log's first manifest has a name of its own, which tells it from a lost manifest.
  void write_draft(const Manifest& manifest);
  void make_draft_durable() const;
  void adopt_draft() const;

  // These two work in the background, and do not mind failing.
  void remove_parts_of(const Manifest& manifest) const;
  void remove_parts_besides(const Manifest& manifest) const;

 private:
  void remove(const std::vector<std::string>& names) const;

  Host& host_;
  Disk& disk_;
  const DataPaths& paths_;
  std::unique_ptr<File> lock_;
  std::string draft_;
  uint64_t last_number_ = 0;
};

}  // namespace mayfly
