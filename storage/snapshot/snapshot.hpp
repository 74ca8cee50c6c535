// A whole snapshot: notes, function libraries, and the keys of each database.
//
// Dead keys and fields that are still held are saved and loaded like any others. A log or a
// replication stream that goes on from the snapshot may yet extend them, and expiry has yet to
// report them.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/snapshot/decoder.hpp"
#include "storage/snapshot/encoder.hpp"
#include "storage/staging.hpp"

namespace mayfly::rdb {

// Redis calls them auxiliary fields, and skips those that it does not know.
using Notes = std::map<std::string, std::string, std::less<>>;

struct WriteOptions {
  Notes notes;
  std::vector<std::string_view> libraries;
  bool compresses = true;
  bool has_keys = true;
  bool keeps_stamps = false;  // For an eviction policy that goes by them.
};

// In the lowest version that holds the data.
void write_snapshot(Keyspace& keyspace, const WriteOptions& options, Encoder::Sink sink);

// Its methods throw DataError.
class SnapshotReader {
 public:
  // Whether bytes that start so are meant to be a snapshot.
  static bool recognises(std::string_view start);

  // Reads as far as the notes at the start.
  explicit SnapshotReader(Decoder& input);

  const Notes& notes() const { return notes_; }

  // Reads the rest, up to and including the checksum, and returns the libraries' sources.
  std::vector<std::string> read_into(Staging& staging);

 private:
  void read_note();
  void check_sum();

  Decoder& input_;
  Version version_ = 0;
  Notes notes_;
  Tag next_{};
};

}  // namespace mayfly::rdb
