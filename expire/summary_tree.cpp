#include "expire/summary_tree.hpp"

namespace mayfly {

void SummaryTree::resize(size_t leaf_count) {
  const size_t old_height = levels_.size();
  size_t height = 0;
  for (size_t size = leaf_count; size > 0; size = size == 1 ? 0 : (size - 1) / kFanOut + 1) {
    if (height == levels_.size()) levels_.emplace_back();
    levels_[height].resize(size);
    // Of a new level, only the first node has children that are not empty.
    if (height >= old_height && height > 0) recompute(height, 0);
    ++height;
  }
  levels_.resize(height);
}

void SummaryTree::assign(size_t leaf, Summary summary) {
  levels_.front()[leaf] = summary;
  for (size_t level = 1; level < levels_.size(); ++level) recompute(level, leaf /= kFanOut);
}

size_t SummaryTree::earliest_leaf() const {
  const Deadline earliest = root().earliest;
  size_t node = 0;
  for (size_t level = levels_.size() - 1; level-- > 0;) {
    node *= kFanOut;
    while (levels_[level][node].earliest != earliest) ++node;
  }
  return node;
}

SummaryTree::Ranked SummaryTree::find_rank(uint64_t rank) const {
  size_t node = 0;
  for (size_t level = levels_.size() - 1; level-- > 0;) {
    node *= kFanOut;
    while (rank >= levels_[level][node].count) rank -= levels_[level][node++].count;
  }
  return {node, rank};
}

void SummaryTree::recompute(size_t level, size_t node) {
  const std::vector<Summary>& children = levels_[level - 1];
  const size_t end = std::min(children.size(), (node + 1) * kFanOut);
  Summary summary;
  for (size_t child = node * kFanOut; child < end; ++child) summary.include(children[child]);
  levels_[level][node] = summary;
}

}  // namespace mayfly
