// A hash table of entries that grows and shrinks a small segment at a time.
//
// It is extendible hashing. The top bits of a hash choose a segment through a directory, the next
// bits choose a home bucket in it, and a key whose home is full takes the next bucket with room. A
// full segment splits in two and two sparse siblings merge, so no operation touches more than about
// 2,000 entries. Segments come in four sizes, by their place in hash space; that makes them split
// at different times, and holds the cost near 12 bytes a key whatever the number of keys.
//
// Since segments and home buckets both follow the order of hashes, a scan cursor is simply a hash:
// everything below it has been returned, however the table has changed shape meanwhile.
//
// The table owns its entries and keeps its ExpiresDict in step with them. It does not know the
// time: a dead entry is an entry like any other until it is erased or swept. A reference to an
// entry lasts until that entry is reshaped, erased, swept or compacted.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "expire/expires_dict.hpp"
#include "storage/arena.hpp"
#include "storage/bucket.hpp"
#include "storage/entry.hpp"
#include "storage/function_ref.hpp"

namespace mayfly {

class Table final : public Disposable {
 public:
  using Visitor = FunctionRef<void(Entry&)>;

  // Cursors drop a hash's low bits, so that clients which hold them in a double keep them exact.
  static constexpr unsigned kCursorShift = 12;
  static constexpr uint64_t kCursorLimit = uint64_t{1} << (64 - kCursorShift);

  explicit Table(Arena& arena);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table() override;

  size_t size() const { return size_; }
  const ExpiresDict& expires() const { return expires_; }

  // Each table has its own order, so that filling one from a scan of another does not crowd it.
  uint64_t hash(std::string_view key) const { return salted(arena_.hash(key)); }
  uint64_t salted(uint64_t arena_hash) const { return arena_hash * salt_; }

  Entry* find(std::string_view key, uint64_t hash) const;

  // The buckets that find() looks at, in order, for a Prefetcher. Neither touches the bucket.
  struct Probe {
    const Bucket* bucket;
    Place place;
  };
  Probe start_probe(uint64_t hash) const {
    const uint32_t id = segment_of(hash);
    return probe_at({id, segments_[id].home(hash)});
  }
  Probe next_probe(Probe probe) const {
    const auto [id, bucket] = probe.place;
    return probe_at({id, segments_[id].after(bucket)});
  }

  // Makes an empty table ready for this many entries.
  void reserve(size_t count);

  // Adds an entry for a key that has none. The caller fills in the value.
  Entry& insert(std::string_view key, uint64_t hash, const Shape& shape);

  // Gives an entry a new shape, in place if it fits. The first `kept_bytes` of its value and its
  // stamp survive; a box that is not kept is discarded.
  Entry& reshape(Entry& entry, uint64_t hash, const Shape& shape, size_t kept_bytes);

  void erase(Entry& entry, uint64_t hash);

  // Visitors must not add, reshape or erase entries.
  void for_each(Visitor visit) const;

  // Visits about `count` entries and returns the next cursor. A scan starts and ends at 0. It
  // returns no entry twice, and every entry that was there throughout.
  uint64_t scan(uint64_t cursor, size_t count, Visitor visit) const;

  // Visits one segment's entries whose deadlines lie before `bound`, and looks at few others. The
  // cursor works as in scan(), except that a table which shrinks may show an entry twice.
  uint64_t scan_due(uint64_t cursor, Deadline bound, Visitor visit) const;
  void for_each_dead(WallTime now, Visitor visit) const;

  // Uniform draws. They need size() > 0 and expires().size() > 0.
  Entry& random_entry() const;
  Entry& random_expiring_entry() const;

  // Visits about `count` entries, or fewer if a segment ends, and moves `hand` on round the table.
  void visit_neighbours(uint64_t& hand, size_t count, Visitor visit) const;

  // Erases the dead entries of one segment, or of a few that have few, as far as `may_erase`
  // agrees. Needs expires().earliest().has_passed(now).
  void sweep(WallTime now, FunctionRef<bool(Entry&)> may_erase);

  // The same step without erasing, for its other effect: expires().earliest() comes nearer to the
  // truth. Once that is exact, it returns the entry that has it.
  const Entry* refine_earliest(WallTime now);

  // Relocates the blocks of one segment, and shows each entry to `visit` in its new place. The
  // cursor works as in scan().
  uint64_t compact(uint64_t cursor, Visitor visit);

  // The two halves of that, for an owner that points to the entries itself.
  Entry& relocate(Entry& entry);
  uint64_t compact_buckets(uint64_t cursor);

  bool release_some() override;

  // The bytes taken by the entries' blocks, and by the structure that finds them.
  size_t entry_bytes() const { return entry_bytes_; }
  size_t structure_bytes() const;

  // An entry's share of the structure, estimated from one segment.
  size_t bytes_per_entry() const { return segments_[0].bytes() / (segments_[0].size + 1); }

 private:
  // Holds the hashes that start with the top `depth` bits of `first_hash`.
  struct Segment {
    Bucket* buckets;
    uint64_t first_hash;
    uint32_t bucket_count;
    uint32_t size;
    unsigned depth;

    // The 24 bits after the prefix are spread evenly over the buckets.
    uint32_t home(uint64_t hash) const {
      return static_cast<uint32_t>((hash << depth >> 40) * bucket_count >> 24);
    }
    uint32_t after(uint32_t bucket) const { return bucket + 1 == bucket_count ? 0 : bucket + 1; }
    uint64_t first_hash_of(uint32_t bucket) const;
    size_t bytes() const { return bucket_count * sizeof(Bucket); }
  };

  struct Slot {
    Place place;
    unsigned slot;
  };

  struct Hashed {
    Entry* entry;
    uint64_t hash;
  };

  uint32_t segment_of(uint64_t hash) const { return directory_[hash >> 1 >> (63 - depth_)]; }
  Bucket& bucket_at(Place place) const { return segments_[place.segment].buckets[place.bucket]; }
  Probe probe_at(Place place) const { return {&bucket_at(place), place}; }

  template <class ShouldErase>
  std::vector<uint32_t> review_due(WallTime now, ShouldErase should_erase);
  Entry& allocate(std::string_view key, Entry::Layout layout, const Shape& shape);
  void destroy(Entry& entry);
  Entry& relocate(Bucket& bucket, unsigned slot);
  Entry& reshape_slowly(Entry& entry, uint64_t hash, const Shape& shape, size_t kept_bytes);
  Slot locate(const Entry& entry, uint64_t hash) const;
  void link(Entry& entry, uint64_t hash, Deadline deadline);
  void unlink(Slot at, uint32_t home);
  void prefetch_expiring(Place place) const;
  size_t scan_bucket(uint64_t& from, Visitor visit) const;
  template <class Visit>
  void visit_slots(const Segment& segment, Visit visit) const;

  // In table_resize.cpp.
  Segment make_segment(uint64_t first_hash, unsigned depth, uint32_t bucket_count);
  void free_buckets(const Segment& segment);
  static bool is_full(const Segment& segment);
  void grow(uint32_t id);
  void shrink_if_sparse(uint32_t id);
  void rebuild(uint32_t id, uint32_t bucket_count);
  void split(uint32_t id);
  uint32_t merge(uint32_t id, uint32_t sibling);
  void dismantle(uint32_t id, std::vector<Hashed>& entries);
  void relink(const std::vector<Hashed>& entries);
  void enter_in_directory(uint32_t id);
  void set_depth(unsigned depth);

  Arena& arena_;
  uint64_t salt_;
  unsigned depth_ = 0;
  std::vector<uint32_t> directory_;  // 2^depth_ segment numbers.
  std::vector<Segment> segments_;
  size_t size_ = 0;
  size_t entry_bytes_ = 0;
  uint32_t widest_segment_ = 1;  // No segment has more buckets.
  ExpiresDict expires_;
};

inline Entry* Table::find(std::string_view key, uint64_t hash) const {
  const Segment& segment = segments_[segment_of(hash)];
  const uint32_t home = segment.home(hash);
  uint32_t index = home;
  do {
    const Bucket& bucket = segment.buckets[index];
    if (Entry* const entry = bucket.find(key, hash)) return entry;
    if (!bucket.has_overflowed()) break;
    index = segment.after(index);
  } while (index != home);
  return nullptr;
}

// Overwriting a value with one as long, and keeping or extending its life, concerns nothing but the
// entry itself.
inline Entry& Table::reshape(Entry& entry, uint64_t hash, const Shape& shape, size_t kept_bytes) {
  const size_t key_size = entry.key().size();
  const Entry::Layout layout(key_size, shape);
  const Deadline deadline = entry.deadline();
  if (layout != entry.layout() || shape.value_size != entry.value().size() || entry.is_boxed() ||
      shape.deadline < deadline || shape.deadline.is_set() != deadline.is_set()) {
    return reshape_slowly(entry, hash, shape, kept_bytes);
  }
  entry.format(layout, key_size, shape);
  return entry;
}

// Calls visit(bucket, slot) for each entry of a segment, with the entry already on its way.
template <class Visit>
void Table::visit_slots(const Segment& segment, Visit visit) const {
  constexpr uint32_t kLookAhead = 4;
  for (uint32_t index = 0; index < segment.bucket_count + kLookAhead; ++index) {
    if (index < segment.bucket_count) {
      const Bucket& ahead = segment.buckets[index];
      for (const unsigned slot : ahead.occupied()) {
        prefetch(&ahead.entry(slot));
        prefetch(reinterpret_cast<const char*>(&ahead.entry(slot)) + 31);
      }
    }
    if (index < kLookAhead) continue;
    Bucket& bucket = segment.buckets[index - kLookAhead];
    for (const unsigned slot : bucket.occupied()) visit(bucket, slot);
  }
}

}  // namespace mayfly
