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

std::vector<uint32_t> ExpiresDict::buckets_before(uint32_t segment, Deadline bound) const {
  std::vector<uint32_t> buckets;
  if (segment >= segments_.size() || tree_.leaf(segment).earliest >= bound) return buckets;
  const std::vector<Cell>& cells = segments_[segment];
  for (uint32_t bucket = 0; bucket < cells.size(); ++bucket) {
    if (cells[bucket].count() > 0 && cells[bucket].earliest() < bound) buckets.push_back(bucket);
  }
  return buckets;
}

// Appends a segment's due buckets, and summarises the others.
Summary ExpiresDict::sift(uint32_t segment, WallTime now, std::vector<Place>& due) const {
  const std::span cells(segments_[segment]);
  Summary others;
  for (uint32_t bucket = 0; bucket < cells.size(); ++bucket) {
    if (cells[bucket].earliest().has_passed(now)) [[unlikely]] {
      due.push_back({segment, bucket});
    } else {
      others.include(cells[bucket].summary());
    }
  }
  return others;
}

// The earliest segment comes first, so a step always makes progress.
ExpiresDict::Harvest ExpiresDict::gather_due(WallTime now) const {
  constexpr size_t kEnoughBuckets = 128;
  Harvest harvest;
  std::vector<uint32_t>& segments = harvest.segments;
  segments.reserve(Harvest::kGroupSize);
  harvest.buckets.reserve(std::min<size_t>(size(), 3 * kEnoughBuckets));
  const auto first = static_cast<uint32_t>(tree_.earliest_leaf());
  for (uint32_t offset = 0; offset < Harvest::kGroupSize; ++offset) {
    const uint32_t segment = first ^ offset;  // Each of its group in turn.
    if (segment < segments_.size() && tree_.leaf(segment).earliest.has_passed(now))
      segments.push_back(segment);
  }

  const auto prefetch_cells = [&](size_t index) {
    if (index >= segments.size()) return;
    const std::span cells(segments_[segments[index]]);
    prefetch_lines(cells.data(), cells.size_bytes());
  };
  prefetch_cells(0);
  size_t taken = 0;
  for (; taken < segments.size() && harvest.buckets.size() < kEnoughBuckets; ++taken) {
    prefetch_cells(taken + 1);
    harvest.survivors_of(segments[taken]) = sift(segments[taken], now, harvest.buckets);
  }
  segments.resize(taken);
  return harvest;
}

size_t ExpiresDict::memory_bytes() const {
  size_t bytes = segments_.capacity() * (sizeof(std::vector<Cell>) + sizeof(Summary));
  for (const std::vector<Cell>& cells : segments_) bytes += cells.capacity() * sizeof(Cell);
  return bytes;
}

}  // namespace mayfly
