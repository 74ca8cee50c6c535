#pragma once

#include <cstddef>

namespace mayfly {

// Neighbours in an ordered collection: `count` of them, from the rank `first` on.
struct Ranks {
  size_t first = 0;
  size_t count = 0;
};

}  // namespace mayfly
