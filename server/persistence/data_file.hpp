#pragma once

#include <memory>
#include <string>

#include "server/disk.hpp"
#include "server/persistence/snapshots.hpp"

namespace mayfly {

// A snapshot or a part of the log, being read from its start.
class DataFile {
 public:
  // `loading`, if given, is told of the progress.
  DataFile(Disk& disk, std::string path, Snapshots::Loading* loading = nullptr);

  const std::string& path() const { return path_; }
  uint64_t size() const { return size_; }
  rdb::Decoder& input() { return input_; }

  // Tells this file from any other snapshot without reading it all. The end has its checksum, if it
  // has one, and the start has the time of its writing.
  std::string fingerprint();

  // These name the file and an offset in the DataError that they throw.
  rdb::Notes read_notes();
  void load_snapshot(const Snapshots& snapshots);
  [[noreturn]] void fail_at(uint64_t offset, std::string_view cause) const;

 private:
  std::string_view read_piece(uint64_t offset, size_t limit);

  std::string path_;
  std::unique_ptr<File> file_;
  uint64_t size_;
  std::string piece_;
  rdb::Decoder input_;
};

}  // namespace mayfly
