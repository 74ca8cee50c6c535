// The index of the entries of a hash table that have a deadline.
//
// A deadline lives in its entry, so this index holds no keys and no pointers. It keeps one word for
// each bucket of the table: how many of the bucket's entries have a deadline, and the earliest of
// them. A SummaryTree does the same for the table's segments. That costs about 1.5 bytes a key and
// answers both of expiry's questions: counts lead to a fairly drawn entry however rare deadlines
// are, and minima lead to the entries that are due however many are not.
//
// Minima are lower bounds. Removing or extending a deadline leaves them alone, which makes the most
// common write, refreshing a TTL, free. A stale minimum costs one wasted look at its bucket when it
// comes due, and the sweep then corrects it.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <vector>

#include "expire/deadline.hpp"
#include "expire/prefetch.hpp"
#include "expire/random.hpp"
#include "expire/summary_tree.hpp"

namespace mayfly {

// Names a bucket. Segments are numbered from 0 without gaps.
struct Place {
  uint32_t segment;
  uint32_t bucket;
};

// What a sweep needs of the indexed table. reclaim() removes a bucket's dead entries, without
// telling the index, and summarises the deadlines that remain.
template <class Buckets>
concept SweptBuckets = requires(Buckets buckets, Place place) {
  buckets.prefetch_bucket(place);
  buckets.prefetch_entries(place);
  { buckets.reclaim(place) } -> std::same_as<Summary>;
};

class ExpiresDict {
 public:
  struct Draw {
    Place place;
    unsigned rank;  // Among the bucket's entries that have a deadline.
  };

  uint64_t size() const { return tree_.root().count; }

  // No deadline is earlier than this.
  Deadline earliest() const { return size() == 0 ? Deadline::never() : tree_.root().earliest; }

  // A segment takes memory from its first deadline on, which is why add() needs its size.
  void add(Place place, uint32_t bucket_count, Deadline deadline) {
    if (place.segment >= segments_.size() || segments_[place.segment].empty()) {
      open_segment(place.segment, bucket_count);
    }
    adjust(place, +1, deadline);
  }
  void remove(Place place) { adjust(place, -1, Deadline::never()); }
  void bring_forward(Place place, Deadline deadline) { adjust(place, 0, deadline); }

  void prefetch_cell(Place place) const {
    if (place.segment < segments_.size() && !segments_[place.segment].empty()) {
      prefetch(&segments_[place.segment][place.bucket]);
    }
  }

  void clear_segment(uint32_t segment);

  // The table has dropped its last segment, after giving its contents the number `heir`, which was
  // clear. If the two are the same, nothing was kept.
  void drop_last_segment(uint32_t last, uint32_t heir);

  // Every entry with a deadline is equally likely. Needs size() > 0.
  Draw draw(Random& random) const;

  // The buckets of a segment that may hold a deadline before `bound`.
  std::vector<uint32_t> buckets_before(uint32_t segment, Deadline bound) const;

  // Reclaims what is dead in the segment that was due first, and returns the segments swept. If
  // little is due there, they include others, so that their cache misses overlap. Needs
  // earliest().has_passed(now).
  template <SweptBuckets Buckets>
  std::vector<uint32_t> sweep_some(WallTime now, Buckets buckets);

  size_t memory_bytes() const;

 private:
  // A bucket's Summary in one word. Deadlines two million years away round down to fit.
  class Cell {
   public:
    explicit Cell(Summary summary = {})
        : bits_(std::min(summary.earliest.bits(), kFarthest) << kCountBits | summary.count) {}

    unsigned count() const { return bits_ & ((1U << kCountBits) - 1); }
    Deadline earliest() const { return Deadline::from_bits(bits_ >> kCountBits); }
    Summary summary() const { return {earliest(), count()}; }

   private:
    static constexpr unsigned kCountBits = 8;
    static constexpr uint64_t kFarthest = UINT64_MAX >> kCountBits;

    uint64_t bits_;
  };

  // The due buckets of some segments from one aligned group, and what their other buckets hold.
  struct Harvest {
    static constexpr uint32_t kGroupSize = 16;

    std::vector<uint32_t> segments;
    std::vector<Place> buckets;
    std::array<Summary, kGroupSize> survivors;

    Summary& survivors_of(uint32_t segment) { return survivors[segment % kGroupSize]; }
  };

  Harvest gather_due(WallTime now) const;
  Summary sift(uint32_t segment, WallTime now, std::vector<Place>& due) const;

  void adjust(Place place, int count, Deadline deadline) {
    Cell& cell = segments_[place.segment][place.bucket];
    cell = Cell({std::min(cell.earliest(), deadline), cell.count() + static_cast<unsigned>(count)});
    tree_.adjust(place.segment, count, deadline);
  }

  void open_segment(uint32_t segment, uint32_t bucket_count);

  std::vector<std::vector<Cell>> segments_;
  SummaryTree tree_;
};

// Each stage starts the loads that the next will need some buckets later.
template <SweptBuckets Buckets>
std::vector<uint32_t> ExpiresDict::sweep_some(WallTime now, Buckets buckets) {
  constexpr size_t kLookAhead = 8;
  Harvest harvest = gather_due(now);
  const std::vector<Place>& due = harvest.buckets;
  for (size_t i = 0; i < due.size() + 2 * kLookAhead; ++i) {
    if (i < due.size()) buckets.prefetch_bucket(due[i]);
    if (i >= kLookAhead && i < due.size() + kLookAhead)
      buckets.prefetch_entries(due[i - kLookAhead]);
    if (i < 2 * kLookAhead) continue;
    const Place place = due[i - 2 * kLookAhead];
    const Summary left = buckets.reclaim(place);
    segments_[place.segment][place.bucket] = Cell(left);
    harvest.survivors_of(place.segment).include(left);
  }
  for (const uint32_t segment : harvest.segments)
    tree_.assign(segment, harvest.survivors_of(segment));
  return std::move(harvest.segments);
}

}  // namespace mayfly
