#include "storage/snapshot/format.hpp"

#include <isa-l/crc64.h>

#include <fmt/format.h>

namespace mayfly::rdb {

std::string header_of(Version version) {
  if (version > kMayflyVersions)
    return fmt::format("{}{:03}", kMayflyMagic, version - kMayflyVersions);
  if (version == kValkeyVersion) return fmt::format("{}{:03}", kValkeyMagic, version);
  return fmt::format("{}{:04}", kRedisMagic, version);
}

// ISA-L inverts the register before and after, and Redis does not.
uint64_t extend_checksum(uint64_t checksum, std::string_view bytes) {
  return ~crc64_jones_refl(~checksum, reinterpret_cast<const unsigned char*>(bytes.data()),
                           bytes.size());
}

}  // namespace mayfly::rdb
