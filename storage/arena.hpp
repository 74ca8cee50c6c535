#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "expire/random.hpp"
#include "storage/slabs.hpp"
#include "storage/trash.hpp"

namespace mayfly {

// Unpredictable bytes, without which clients could choose keys that collide.
using HashSecret = std::array<uint8_t, 192>;

// What all the containers of one keyspace share. It outlives them.
struct Arena {
  Arena(const HashSecret& hash_secret, uint64_t seed) : secret(hash_secret), random(seed) {}

  uint64_t hash(std::string_view bytes) const;

  alignas(64) HashSecret secret;
  Random random;
  size_t stream_count = 0;           // While there is none, a snapshot need not look for them.
  uint64_t set_deadlines_given = 0;  // To members of sets and sorted sets, which Redis cannot keep.
  Slabs slabs;
  Trash trash;
};

}  // namespace mayfly
