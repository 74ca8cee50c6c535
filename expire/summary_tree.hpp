#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "expire/deadline.hpp"

namespace mayfly {

// What is known of a group of deadlines without looking at them.
struct Summary {
  Deadline earliest;  // A lower bound.
  uint64_t count = 0;

  void include(const Summary& other) {
    earliest = std::min(earliest, other.earliest);
    count += other.count;
  }
};

// A 16-way tree in which each node summarises its children. From the root, the minima lead to the
// leaf that is due first, and the counts lead to the n-th deadline.
class SummaryTree {
 public:
  struct Ranked {
    size_t leaf;
    uint64_t rank;  // Within the leaf.
  };

  Summary root() const { return levels_.empty() ? Summary{} : levels_.back().front(); }
  Summary leaf(size_t index) const { return levels_.front()[index]; }

  // New leaves are empty, and so must be those that go.
  void resize(size_t leaf_count);

  // Adds `count`, which may be negative, to a leaf, and lowers its minimum to `deadline`.
  void adjust(size_t leaf, int64_t count, Deadline deadline) {
    for (std::vector<Summary>& level : levels_) {
      level[leaf].include({deadline, static_cast<uint64_t>(count)});
      leaf /= kFanOut;
    }
  }

  // Replaces a leaf. Only this raises minima.
  void assign(size_t leaf, Summary summary);

  // These need a tree with leaves, and `rank` below root().count.
  size_t earliest_leaf() const;
  Ranked find_rank(uint64_t rank) const;

 private:
  static constexpr size_t kFanOut = 16;

  void recompute(size_t level, size_t node);

  std::vector<std::vector<Summary>> levels_;  // From the leaves up to a level of one node.
};

}  // namespace mayfly
