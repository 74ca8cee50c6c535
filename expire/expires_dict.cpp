#include "expire/expires_dict.hpp"

#include <span>
#include <utility>

namespace mayfly {

void ExpiresDict::open_segment(uint32_t segment, uint32_t bucket_count) {
  if (segment >= segments_.size()) {
    segments_.resize(segment + 1);
    tree_.resize(segments_.size());
  }
  segments_[segment].resize(bucket_count, Cell());
}

void ExpiresDict::clear_segment(uint32_t segment) {
  if (segment >= segments_.size()) return;
  segments_[segment] = std::vector<Cell>();
  tree_.assign(segment, {});
}

void ExpiresDict::drop_last_segment(uint32_t last, uint32_t heir) {
  if (last >= segments_.size()) return;
  std::swap(segments_[heir], segments_[last]);
  tree_.assign(heir, tree_.leaf(last));
  tree_.assign(last, {});
  segments_.pop_back();
  tree_.resize(segments_.size());
}

ExpiresDict::Draw ExpiresDict::draw(Random& random) const {
  auto [segment, rank] = tree_.find_rank(random.below(size()));
  const std::vector<Cell>& cells = segments_[segment];
  uint32_t bucket = 0;
  while (rank >= cells[bucket].count()) rank -= cells[bucket++].count();
  return {{static_cast<uint32_t>(segment), bucket}, static_cast<unsigned>(rank)};
}

// No processor could predict which cells are due, so the loop has no branch on that.
std::vector<uint32_t> ExpiresDict::buckets_before(uint32_t segment, Deadline bound) const {
  if (segment >= segments_.size() || tree_.leaf(segment).earliest >= bound) return {};
  const std::span cells = segments_[segment];
  constexpr size_t kCellsPerCacheLine = 64 / sizeof(Cell);
  for (size_t i = 0; i < cells.size(); i += kCellsPerCacheLine) prefetch(&cells[i]);

  std::vector<uint32_t> buckets(cells.size());
  size_t count = 0;
#pragma GCC unroll 4
  for (uint32_t bucket = 0; bucket < cells.size(); ++bucket) {
    buckets[count] = bucket;
    count += cells[bucket].earliest() < bound ? 1 : 0;
  }
  buckets.resize(count);
  return buckets;
}

void ExpiresDict::summarise(uint32_t segment) {
  Summary summary;
#pragma GCC unroll 4
  for (const Cell cell : segments_[segment]) summary.include(cell.summary());
  tree_.assign(segment, summary);
}

size_t ExpiresDict::memory_bytes() const {
  size_t bytes = segments_.capacity() * (sizeof(std::vector<Cell>) + sizeof(Summary));
  for (const std::vector<Cell>& cells : segments_) bytes += cells.capacity() * sizeof(Cell);
  return bytes;
}

}  // namespace mayfly
