// What the server does to its slabs in slices, here in one go.
#pragma once

#include "storage/slabs.hpp"

namespace mayfly::test {

// Plans for every size at once, and says whether there is anything to gain.
inline bool plan_evacuation(Slabs& slabs) {
  const bool is_worth_it = slabs.is_worth_evacuating(true);
  for (size_t cursor = 0; (cursor = slabs.plan_evacuation(cursor)) != 0;) {
  }
  return is_worth_it;
}

// Gives back all that needs no move.
inline void trim(Slabs& slabs) {
  while (slabs.empty_slab_count() > 0) slabs.unmap_empty_slab();
  for (size_t cursor = 0; (cursor = slabs.trim(cursor)) != 0;) {
  }
}

}  // namespace mayfly::test
