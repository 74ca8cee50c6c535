#include "storage/table.hpp"

#include <algorithm>
#include <cassert>

namespace mayfly {

Table::Table(Arena& arena)
    : arena_(arena),
      salt_(arena.random.next() | 1),
      directory_{0},
      segments_{make_segment(0, 0, 1)} {}

Table::~Table() {
  while (!Table::release_some()) {
  }
}

bool Table::release_some() {
  if (segments_.empty()) return true;
  const Segment& last = segments_.back();
  visit_slots(last, [&](const Bucket& bucket, unsigned slot) { destroy(bucket.entry(slot)); });
  free_buckets(last);
  segments_.pop_back();
  const auto id = static_cast<uint32_t>(segments_.size());
  expires_.drop_last_segment(id, id);
  return segments_.empty();
}

Entry& Table::insert(std::string_view key, uint64_t hash, const Shape& shape) {
  while (is_full(segments_[segment_of(hash)])) grow(segment_of(hash));
  Entry& entry = allocate(key, Entry::Layout(key.size(), shape), shape);
  link(entry, hash, shape.deadline);
  ++size_;
  return entry;
}

Entry& Table::reshape_slowly(Entry& entry, uint64_t hash, const Shape& shape, size_t kept_bytes) {
  const Slot at = locate(entry, hash);
  const Deadline old_deadline = entry.deadline();
  if (entry.is_boxed() && kept_bytes == 0) arena_.trash.discard(entry.take_box());

  const std::string_view key = entry.key();
  const Entry::Layout layout(key.size(), shape);
  const size_t old_size = entry.size_bytes();
  const size_t new_size = layout.header_bytes() + key.size() + shape.value_size;
  Entry* result = &entry;
  if (layout == entry.layout() && Slabs::usable_size(new_size) == Slabs::usable_size(old_size)) {
    entry.format(layout, key.size(), shape);
  } else {
    result = &allocate(key, layout, shape);
    if (shape.stamped) result->set_stamp(entry.stamp());
    copy_bytes(entry.value().substr(0, kept_bytes), result->value_data());
    entry_bytes_ -= Slabs::usable_size(old_size);
    arena_.slabs.free(&entry, old_size);
  }
  bucket_at(at.place).point(at.slot, *result, shape.deadline.is_set());

  if (!old_deadline.is_set() && shape.deadline.is_set()) {
    expires_.add(at.place, segments_[at.place.segment].bucket_count, shape.deadline);
  } else if (old_deadline.is_set() && !shape.deadline.is_set()) {
    expires_.remove(at.place);
  } else if (shape.deadline < old_deadline) {
    expires_.bring_forward(at.place, shape.deadline);
  }
  return *result;
}

void Table::erase(Entry& entry, uint64_t hash) {
  const Slot at = locate(entry, hash);
  if (bucket_at(at.place).has_deadline(at.slot)) expires_.remove(at.place);
  unlink(at, segments_[at.place.segment].home(hash));
  destroy(entry);
  shrink_if_sparse(at.place.segment);
}

void Table::for_each(Visitor visit) const {
  for (const Segment& segment : segments_) {
    visit_slots(segment, [&](const Bucket& bucket, unsigned slot) { visit(bucket.entry(slot)); });
  }
}

// For the bucket after the last, this is where the next segment starts: 0 at the end of hash space.
uint64_t Table::Segment::first_hash_of(uint32_t bucket) const {
  const uint64_t offset = ((uint64_t{bucket} << 24) + bucket_count - 1) / bucket_count;
  return first_hash + (offset << (40 - depth));
}

uint64_t Table::scan(uint64_t cursor, size_t count, Visitor visit) const {
  constexpr size_t kBucketsPerEntry = 10;  // Bounds the work in a sparse stretch.
  uint64_t from = cursor << kCursorShift;
  size_t visited = 0;
  size_t buckets = 0;
  do visited += scan_bucket(from, visit);
  while (from != 0 && (visited < count || size_ <= count) && ++buckets / kBucketsPerEntry < count);
  return from >> kCursorShift;
}

// Visits the entries whose home is that of `from` and whose hash is no lower, and counts them.
size_t Table::scan_bucket(uint64_t& from, Visitor visit) const {
  const Segment& segment = segments_[segment_of(from)];
  const uint32_t home = segment.home(from);

  const Bucket& next = segment.buckets[segment.after(home)];
  for (const unsigned slot : next.occupied()) prefetch(&next.entry(slot));

  size_t visited = 0;
  uint32_t index = home;
  do {
    const Bucket& bucket = segment.buckets[index];
    for (const unsigned slot : bucket.occupied()) {
      Entry& entry = bucket.entry(slot);
      const uint64_t position = hash(entry.key());
      if (position < from || segment.home(position) != home) continue;
      visit(entry);
      ++visited;
    }
    if (!bucket.has_overflowed()) break;
    index = segment.after(index);
  } while (index != home);
  from = segment.first_hash_of(home + 1);
  return visited;
}

inline void Table::prefetch_expiring(Place place) const {
  const Bucket& bucket = bucket_at(place);
  for (const unsigned slot : bucket.occupied()) {
    if (bucket.has_deadline(slot)) prefetch(&bucket.entry(slot));
  }
}

uint64_t Table::scan_due(uint64_t cursor, Deadline bound, Visitor visit) const {
  constexpr size_t kLookAhead = 6;
  const uint32_t id = segment_of(cursor << kCursorShift);
  const Segment& segment = segments_[id];
  const std::vector<uint32_t> due = expires_.buckets_before(id, bound);
  for (const uint32_t index : due) prefetch(&segment.buckets[index]);
  for (size_t i = 0; i < due.size() + kLookAhead; ++i) {
    if (i < due.size()) prefetch_expiring({id, due[i]});
    if (i < kLookAhead) continue;
    const Bucket& bucket = segment.buckets[due[i - kLookAhead]];
    for (const unsigned slot : bucket.occupied()) {
      if (bucket.has_deadline(slot) && bucket.entry(slot).deadline() < bound)
        visit(bucket.entry(slot));
    }
  }
  return segment.first_hash_of(segment.bucket_count) >> kCursorShift;
}

void Table::for_each_dead(WallTime now, Visitor visit) const {
  uint64_t cursor = 0;
  do cursor = scan_due(cursor, Deadline::at(now), visit);
  while (cursor != 0);
}

Entry& Table::random_entry() const {
  assert(size_ > 0);
  const uint64_t width = segments_.size() == 1 ? segments_[0].bucket_count : widest_segment_;
  while (true) {
    const Segment& segment = segments_[arena_.random.below(segments_.size())];
    const uint64_t drawn = arena_.random.below(width * Bucket::kSlots);
    const uint64_t index = drawn / Bucket::kSlots;
    const auto slot = static_cast<unsigned>(drawn % Bucket::kSlots);
    if (index < segment.bucket_count && segment.buckets[index].is_occupied(slot)) {
      return segment.buckets[index].entry(slot);
    }
  }
}

void Table::visit_neighbours(uint64_t& hand, size_t count, Visitor visit) const {
  const Segment& segment = segments_[segment_of(hand)];
  std::array<Entry*, 256> entries;
  const size_t wanted = std::min(count, entries.size() - Bucket::kSlots);
  size_t found = 0;
  uint32_t index = segment.home(hand);
  for (; found < wanted && index < segment.bucket_count; ++index) {
    const Bucket& bucket = segment.buckets[index];
    for (const unsigned slot : bucket.occupied()) entries[found++] = &bucket.entry(slot);
  }
  hand = segment.first_hash_of(index);
  for (const Entry* entry : std::span(entries).first(found)) prefetch(entry);
  for (Entry* entry : std::span(entries).first(found)) visit(*entry);
}

Entry& Table::random_expiring_entry() const {
  auto [place, rank] = expires_.draw(arena_.random);
  const Bucket& bucket = bucket_at(place);
  Slots slots = bucket.occupied();
  while (!bucket.has_deadline(*slots) || rank-- > 0) ++slots;
  return bucket.entry(*slots);
}

// Shows the dead entries of the segment that is due first, and perhaps of others. Returns those
// segments.
template <class ShouldErase>
std::vector<uint32_t> Table::review_due(WallTime now, ShouldErase should_erase) {
  struct Buckets {
    Table& table;
    WallTime now;
    ShouldErase should_erase;

    const Bucket& bucket_before(Place place) const {
      const Segment& segment = table.segments_[place.segment];
      return segment.buckets[(place.bucket == 0 ? segment.bucket_count : place.bucket) - 1];
    }

    void prefetch_bucket(Place place) const {
      prefetch(&table.bucket_at(place));
      prefetch(&bucket_before(place));
    }

    void prefetch_entries(Place place) const { table.prefetch_expiring(place); }

    Summary reclaim(Place place) const {
      const Segment& segment = table.segments_[place.segment];
      const Bucket& bucket = segment.buckets[place.bucket];
      Summary survivors;
      for (const unsigned slot : bucket.occupied()) {
        if (!bucket.has_deadline(slot)) continue;
        Entry& entry = bucket.entry(slot);
        if (!entry.deadline().has_passed(now) || !should_erase(entry)) {
          survivors.include({entry.deadline(), 1});
          continue;
        }
        const bool is_home = !bucket_before(place).has_overflowed();
        table.unlink({place, slot}, is_home ? place.bucket : segment.home(table.hash(entry.key())));
        table.destroy(entry);
      }
      return survivors;
    }
  };
  return expires_.sweep_some(now, Buckets{*this, now, should_erase});
}

void Table::sweep(WallTime now, FunctionRef<bool(Entry&)> may_erase) {
  std::vector<uint64_t> swept;  // By hash, since a merge renumbers segments.
  for (const uint32_t id : review_due(now, may_erase)) swept.push_back(segments_[id].first_hash);
  for (const uint64_t first_hash : swept) shrink_if_sparse(segment_of(first_hash));
}

const Entry* Table::refine_earliest(WallTime now) {
  const Entry* oldest = nullptr;
  review_due(now, [&](const Entry& entry) {
    if (oldest == nullptr || entry.deadline() < oldest->deadline()) oldest = &entry;
    return false;
  });
  return oldest != nullptr && oldest->deadline() == expires_.earliest() ? oldest : nullptr;
}

uint64_t Table::compact(uint64_t cursor, Visitor visit) {
  visit_slots(segments_[segment_of(cursor << kCursorShift)],
              [&](Bucket& bucket, unsigned slot) { visit(relocate(bucket, slot)); });
  return compact_buckets(cursor);
}

Entry& Table::relocate(Entry& entry) {
  if (!Slabs::is_evacuating(&entry, entry.size_bytes())) return entry;
  const Slot at = locate(entry, hash(entry.key()));
  return relocate(bucket_at(at.place), at.slot);
}

Entry& Table::relocate(Bucket& bucket, unsigned slot) {
  Entry& entry = bucket.entry(slot);
  auto& moved = *static_cast<Entry*>(arena_.slabs.relocate(&entry, entry.size_bytes()));
  if (&moved != &entry) bucket.point(slot, moved, bucket.has_deadline(slot));
  return moved;
}

uint64_t Table::compact_buckets(uint64_t cursor) {
  Segment& segment = segments_[segment_of(cursor << kCursorShift)];
  segment.buckets = static_cast<Bucket*>(arena_.slabs.relocate(segment.buckets, segment.bytes()));
  return segment.first_hash_of(segment.bucket_count) >> kCursorShift;
}

size_t Table::structure_bytes() const {
  size_t bytes = directory_.capacity() * sizeof(uint32_t) + segments_.capacity() * sizeof(Segment);
  for (const Segment& segment : segments_) bytes += segment.bytes();
  return bytes;
}

Entry& Table::allocate(std::string_view key, Entry::Layout layout, const Shape& shape) {
  const size_t size = layout.header_bytes() + key.size() + shape.value_size;
  char* const block = static_cast<char*>(arena_.slabs.allocate(size));
  entry_bytes_ += Slabs::usable_size(size);
  copy_bytes(key, block + layout.header_bytes());
  auto& entry = *reinterpret_cast<Entry*>(block);
  entry.format(layout, key.size(), shape);
  return entry;
}

void Table::destroy(Entry& entry) {
  if (entry.is_boxed()) arena_.trash.discard(entry.take_box());
  const size_t size = entry.size_bytes();
  entry_bytes_ -= Slabs::usable_size(size);
  arena_.slabs.free(&entry, size);
}

Table::Slot Table::locate(const Entry& entry, uint64_t hash) const {
  const uint32_t id = segment_of(hash);
  const Segment& segment = segments_[id];
  for (uint32_t index = segment.home(hash);; index = segment.after(index)) {
    const Bucket& bucket = segment.buckets[index];
    for (const unsigned slot : bucket.matching(Bucket::tag_of(hash))) {
      if (&bucket.entry(slot) == &entry) return {{id, index}, slot};
    }
    assert(bucket.has_overflowed());
  }
}

void Table::link(Entry& entry, uint64_t hash, Deadline deadline) {
  const uint32_t id = segment_of(hash);
  Segment& segment = segments_[id];
  uint32_t index = segment.home(hash);
  while (segment.buckets[index].vacant().empty()) {
    segment.buckets[index].count_overflow(+1);
    index = segment.after(index);
  }
  Bucket& bucket = segment.buckets[index];
  const unsigned slot = *bucket.vacant();
  bucket.fill(slot, Bucket::tag_of(hash));
  bucket.point(slot, entry, deadline.is_set());
  ++segment.size;
  if (deadline.is_set()) expires_.add({id, index}, segment.bucket_count, deadline);
}

void Table::unlink(Slot at, uint32_t home) {
  Segment& segment = segments_[at.place.segment];
  for (uint32_t index = home; index != at.place.bucket; index = segment.after(index)) {
    segment.buckets[index].count_overflow(-1);
  }
  segment.buckets[at.place.bucket].vacate(at.slot);
  --segment.size;
  --size_;
}

}  // namespace mayfly
