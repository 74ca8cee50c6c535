#include "storage/types/picks.hpp"

#include <numeric>
#include <unordered_set>
#include <vector>

namespace mayfly {

void pick_ranks(Random& random, size_t size, int64_t count, FunctionRef<void(size_t)> visit) {
  const size_t picks = picks_among(size, count);
  if (count < 0 || picks == 1) {
    for (size_t i = 0; i < picks; ++i) visit(random.below(size));
  } else if (picks < size / 32) {
    for (std::unordered_set<size_t> seen(picks); seen.size() < picks;) {
      if (const size_t rank = random.below(size); seen.insert(rank).second) visit(rank);
    }
  } else {
    std::vector<size_t> ranks(size);
    std::iota(ranks.begin(), ranks.end(), 0);
    for (size_t i = 0; i < picks; ++i) {
      if (picks < size) std::swap(ranks[i], ranks[i + random.below(size - i)]);
      visit(ranks[i]);
    }
  }
}

}  // namespace mayfly
