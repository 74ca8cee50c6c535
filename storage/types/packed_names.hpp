// A passing index of the names in a packed collection, for work that would otherwise search it once
// for each of them.
//
// Even if all names collide, it is no slower than that search. So its hash needs no secret, and can
// be far cheaper than a table's.
#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string_view>

#include "storage/types/packed.hpp"

namespace mayfly {

// It borrows the names, and numbers them from 0 as they come.
class PackedNames {
 public:
  // Says whether the name is new. If so, its bytes must be at `kept` from then on. Needs fewer than
  // kMaxPackedCount so far.
  bool add(std::string_view name, const char* kept) {
    uint8_t& place = places_[place_of(name)];
    if (place != kVacant) return false;
    names_[count_] = {kept, name.size()};
    place = static_cast<uint8_t>(++count_);
    return true;
  }

  std::optional<size_t> find(std::string_view name) const {
    const uint8_t place = places_[place_of(name)];
    return place != kVacant ? std::optional<size_t>(place - 1) : std::nullopt;
  }

 private:
  static constexpr uint8_t kVacant = 0;
  static constexpr unsigned kPlaceBits = 10;

  // Unlike a view, it costs nothing until it is used.
  struct Name {
    const char* data;
    size_t size;
  };

  static size_t hash(std::string_view name) {
    constexpr uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
    uint64_t mixed = name.size();
    if (name.size() < sizeof mixed) {
      for (const char byte : name) mixed = mixed << 8 | static_cast<uint8_t>(byte);
    } else {
      const size_t last = name.size() - sizeof mixed;
      for (size_t offset = 0; offset < last; offset += sizeof mixed) {
        mixed = std::byteswap((mixed ^ load<uint64_t>(&name[offset])) * kGoldenRatio);
      }
      mixed ^= load<uint64_t>(&name[last]);
    }
    return mixed * kGoldenRatio >> (64 - kPlaceBits);
  }

  size_t place_of(std::string_view name) const {
    for (size_t index = hash(name);; index = (index + 1) % places_.size()) {
      if (places_[index] == kVacant) return index;
      const Name& other = names_[places_[index] - 1];
      if (same_bytes({other.data, other.size}, name)) return index;
    }
  }

  std::array<uint8_t, 1 << kPlaceBits> places_{};  // A name's number plus one, by open addressing.
  std::array<Name, kMaxPackedCount> names_;
  size_t count_ = 0;
};

}  // namespace mayfly
