#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "storage/arena.hpp"

namespace mayfly {

struct NameHash {
  using is_transparent = void;
  size_t operator()(std::string_view name) const { return arena->hash(name); }

  const Arena* arena;
};

// A map by names that clients choose, which is searched by view and hashed under the secret.
template <class Value>
class NameMap : public std::unordered_map<std::string, Value, NameHash, std::equal_to<>> {
 public:
  explicit NameMap(const Arena& arena) : NameMap::unordered_map(0, NameHash{&arena}) {}

  // Adds the name if need be. The reference lasts until it is erased.
  std::pair<const std::string, Value>& entry(std::string_view name) {
    const auto found = this->find(name);
    return *(found != this->end() ? found : this->try_emplace(std::string(name)).first);
  }
};

}  // namespace mayfly
