// A HyperLogLog sketch, which estimates how many distinct elements it has been shown. It is an
// ordinary string, byte for byte as Redis would have it:
//
//   "HYLL"   form (0 dense, 1 sparse)   3 unused bytes   cached count (8 bytes)   registers
//
// The count is little-endian, and stale if its top bit is set. A sketch starts sparse, and turns
// dense for good when it would pass 3,000 bytes. A client can store any bytes under such a header,
// so everything here that reads registers may find them corrupt, and then changes nothing.
#pragma once

#include <optional>
#include <span>

#include "storage/key.hpp"
#include "storage/types/hyperloglog_registers.hpp"

namespace mayfly::hyperloglog {

// Whether the header is right. Every sketch below must pass this, and every key must hold such a
// sketch or be missing. Nothing here commits.
bool is_sketch(std::string_view bytes);

// Returns whether the sketch was created or changed, or nothing if it is corrupt.
std::optional<bool> add(Key& key, std::span<const std::string_view> elements);

std::optional<uint64_t> cached_count(std::string_view sketch);

// Counts a sketch that exists, and caches the result. Returns nothing if it is corrupt.
std::optional<uint64_t> refresh_count(Key& key);

// The sketch of all that several sketches have seen.
class Union {
 public:
  // Returns false if the sketch is corrupt.
  bool include(std::string_view sketch);

  uint64_t count() const { return estimate(count_ranks(registers_)); }

  // `key` is missing, or its sketch has been included.
  void store_in(Key& key) const;

 private:
  alignas(64) Registers registers_{};
  bool has_dense_ = false;
};

}  // namespace mayfly::hyperloglog
