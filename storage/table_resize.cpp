// How a Table changes shape. Each change takes one or two segments apart and links their entries
// into new ones; the entries themselves stay where they are.
#include <algorithm>
#include <bit>
#include <memory>

#include "storage/table.hpp"

namespace mayfly {
namespace {

constexpr size_t kFullPercent = 86;
constexpr size_t kSparsePercent = 30;

// Shrinking leaves a segment at most this full, so that it does not grow again at once.
constexpr size_t kShrunkPercent = 60;

// A hash has 24 bits for the bucket and 12 that cursors drop; the rest can choose a segment.
constexpr unsigned kMaxDepth = 28;

size_t slots_at(size_t percent, uint32_t bucket_count) {
  return size_t{bucket_count} * Bucket::kSlots * percent / 100;
}

// The size of a full-grown segment: 160, 192, 224 or 256 buckets.
uint32_t full_size(uint64_t first_hash) {
  return 160 + 32 * static_cast<uint32_t>(first_hash >> 62);
}

// The bit in which the hashes of two siblings at `depth` differ.
uint64_t sibling_bit(unsigned depth) {
  return uint64_t{1} << (64 - depth);
}

// A small table's only segment steps through 1, 2, 3, 4, 6, 8, 12, 16... buckets.
uint32_t next_size(uint32_t bucket_count) {
  return bucket_count + std::max(1U, std::bit_floor(bucket_count) / 2);
}

}  // namespace

Table::Segment Table::make_segment(uint64_t first_hash, unsigned depth, uint32_t bucket_count) {
  auto* const buckets = static_cast<Bucket*>(arena_.slabs.allocate(bucket_count * sizeof(Bucket)));
  std::uninitialized_value_construct_n(buckets, bucket_count);
  return {buckets, first_hash, bucket_count, 0, depth};
}

void Table::free_buckets(const Segment& segment) {
  arena_.slabs.free(segment.buckets, segment.bytes());
}

bool Table::is_full(const Segment& segment) {
  return segment.size >= slots_at(kFullPercent, segment.bucket_count);
}

void Table::grow(uint32_t id) {
  const Segment& segment = segments_[id];
  const uint32_t full = full_size(segment.first_hash);
  if (segment.depth == 0 && segment.bucket_count < full) {
    return rebuild(id, std::min(full, next_size(segment.bucket_count)));
  }
  // Splitting cannot part keys whose hashes collide, and would double the directory without end.
  constexpr size_t kFreeDirectorySize = 1 << 18;
  const bool directory_may_grow =
      depth_ < kMaxDepth && directory_.size() < std::max(kFreeDirectorySize, 64 * segments_.size());
  if (segment.depth < depth_ || directory_may_grow) return split(id);
  rebuild(id, 2 * segment.bucket_count);
}

// Going by what is expected of each segment leaves the same shape that growing would.
void Table::reserve(size_t count) {
  for (uint32_t id = 0; id < segments_.size(); ++id) {
    while (count >> segments_[id].depth >= slots_at(kFullPercent, segments_[id].bucket_count))
      grow(id);
  }
}

void Table::shrink_if_sparse(uint32_t id) {
  while (segments_[id].size < slots_at(kSparsePercent, segments_[id].bucket_count)) {
    const Segment& segment = segments_[id];
    if (segment.depth == 0) {
      uint32_t fitting = 1;
      while (segment.size > slots_at(kShrunkPercent, fitting)) fitting = next_size(fitting);
      if (fitting < segment.bucket_count) rebuild(id, fitting);
      return;
    }
    const uint64_t bit = sibling_bit(segment.depth);
    const uint32_t sibling = segment_of(segment.first_hash ^ bit);
    const size_t room = slots_at(kShrunkPercent, full_size(segment.first_hash & ~bit));
    if (segments_[sibling].depth != segment.depth) return;
    if (segment.size + segments_[sibling].size > room) return;
    id = merge(id, sibling);
  }
}

void Table::rebuild(uint32_t id, uint32_t bucket_count) {
  std::vector<Hashed> entries;
  dismantle(id, entries);
  segments_[id] = make_segment(segments_[id].first_hash, segments_[id].depth, bucket_count);
  widest_segment_ = std::max(widest_segment_, bucket_count);
  relink(entries);
}

void Table::split(uint32_t id) {
  const Segment parent = segments_[id];
  const unsigned depth = parent.depth + 1;
  if (depth > depth_) set_depth(depth);

  std::vector<Hashed> entries;
  dismantle(id, entries);
  // Either half has room for everything, in case the hashes are lopsided.
  const auto make_half = [&](uint64_t first_hash) {
    const uint32_t bucket_count = std::max(parent.bucket_count, full_size(first_hash));
    widest_segment_ = std::max(widest_segment_, bucket_count);
    return make_segment(first_hash, depth, bucket_count);
  };
  segments_[id] = make_half(parent.first_hash);
  segments_.push_back(make_half(parent.first_hash | sibling_bit(depth)));
  enter_in_directory(static_cast<uint32_t>(segments_.size() - 1));
  relink(entries);
}

// Returns the merged segment's number.
uint32_t Table::merge(uint32_t id, uint32_t sibling) {
  const auto [kept, freed] = std::minmax({id, sibling});
  std::vector<Hashed> entries;
  dismantle(kept, entries);
  dismantle(freed, entries);
  const uint64_t first_hash = std::min(segments_[kept].first_hash, segments_[freed].first_hash);
  segments_[kept] = make_segment(first_hash, segments_[kept].depth - 1, full_size(first_hash));
  enter_in_directory(kept);

  const auto last = static_cast<uint32_t>(segments_.size() - 1);
  if (freed != last) {
    segments_[freed] = segments_[last];
    enter_in_directory(freed);
  }
  segments_.pop_back();
  expires_.drop_last_segment(last, freed);

  if (directory_.size() >= 8 * segments_.size()) {
    unsigned deepest = 0;
    for (const Segment& segment : segments_) deepest = std::max(deepest, segment.depth);
    if (deepest < depth_) set_depth(deepest);
  }
  relink(entries);
  return kept;
}

void Table::dismantle(uint32_t id, std::vector<Hashed>& entries) {
  const Segment& segment = segments_[id];
  entries.reserve(entries.size() + segment.size);
  visit_slots(segment, [&](const Bucket& bucket, unsigned slot) {
    entries.push_back({&bucket.entry(slot), hash(bucket.entry(slot).key())});
  });
  free_buckets(segment);
  expires_.clear_segment(id);
}

void Table::relink(const std::vector<Hashed>& entries) {
  for (const Hashed& hashed : entries) link(*hashed.entry, hashed.hash, hashed.entry->deadline());
}

void Table::enter_in_directory(uint32_t id) {
  const Segment& segment = segments_[id];
  std::fill_n(&directory_[segment.first_hash >> 1 >> (63 - depth_)],
              size_t{1} << (depth_ - segment.depth), id);
}

void Table::set_depth(unsigned depth) {
  depth_ = depth;
  directory_ = std::vector<uint32_t>(size_t{1} << depth);
  for (uint32_t id = 0; id < segments_.size(); ++id) enter_in_directory(id);
}

}  // namespace mayfly
