// What DUMP and FUNCTION DUMP give: records as in a snapshot, then a version and a checksum.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/key.hpp"
#include "storage/snapshot/format.hpp"

namespace mayfly::rdb {

// None if nothing is alive in the key.
std::optional<std::string> dump_value(Key& key, bool compresses);
std::string dump_libraries(std::span<const std::string_view> sources, bool compresses);

class Payload {
 public:
  // None unless the version is known and the checksum is right.
  static std::optional<Payload> open(std::string_view bytes);

  Version version() const { return version_; }

  // These throw DataError. The first fills a missing key.
  void read_value(Key& key, Deadline deadline) const;
  std::vector<std::string> read_libraries() const;

 private:
  Payload(std::string_view records, Version version) : records_(records), version_(version) {}

  std::string_view records_;
  Version version_;
};

}  // namespace mayfly::rdb
