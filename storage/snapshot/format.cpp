#include "storage/snapshot/format.hpp"

#include <isa-l/crc64.h>

namespace mayfly::rdb {

// ISA-L inverts the register before and after, and Redis does not.
uint64_t extend_checksum(uint64_t checksum, std::string_view bytes) {
  return ~crc64_jones_refl(~checksum, reinterpret_cast<const unsigned char*>(bytes.data()),
                           bytes.size());
}

}  // namespace mayfly::rdb
