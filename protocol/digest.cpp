#include "protocol/digest.hpp"

#include <xxhash.h>

// Some builds of the library have this, which picks the widest vectors that the processor has.
#if defined(MAYFLY_X86_VECTORS) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

namespace mayfly {

uint64_t digest_of(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace mayfly
