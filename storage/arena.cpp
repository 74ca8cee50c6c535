#include "storage/arena.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace mayfly {

static_assert(sizeof(HashSecret) >= XXH3_SECRET_SIZE_MIN);

[[gnu::flatten]] uint64_t Arena::hash(std::string_view bytes) const {
  return XXH3_64bits_withSecret(bytes.data(), bytes.size(), secret.data(), secret.size());
}

}  // namespace mayfly
