// The entries of a stream, in the order of their IDs, each an item of a Sequence:
//
//   milliseconds past the origin | sequence | layout | packed values
//   milliseconds past the origin | sequence | 0 | number of fields | packed names and values
//
// The numbers are varints. Producers send the same few lists of field names again and again, so the
// first lists to appear are kept once, as layouts, and an entry that has one stores only its
// values. The origin and the layouts start afresh whenever the stream has been empty. An entry
// depends on no other, so deleting one frees it at once and leaves no tombstone.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "storage/types/sequence.hpp"
#include "storage/types/stream_id.hpp"

namespace mayfly {

// Names and values in turn.
using StreamFields = std::span<const std::string_view>;

// A view of one entry.
class StreamEntry {
 public:
  StreamId id() const { return id_; }
  size_t field_count() const { return field_count_; }

  // Calls visit(name, value).
  template <class Visit>
  void for_each_field(Visit visit) const {
    PackedReader values = values_;
    PackedReader names(names_);
    while (!values.done()) {
      const std::string_view name = names_.empty() ? values.item() : names.item();
      visit(name, values.item());
    }
  }

 private:
  friend class StreamEntries;

  explicit StreamEntry(std::string_view item) : values_(item) {}

  StreamId id_;
  size_t field_count_ = 0;
  std::string_view names_;  // Empty if they lie among the values.
  PackedReader values_;
};

// Any change invalidates all positions and entries.
class StreamEntries {
 public:
  using Position = Sequence::Position;

  // The names and values of one entry may add up to this.
  static constexpr size_t kMaxFieldBytes = size_t{1} << 30;

  explicit StreamEntries(Slabs& slabs) : items_(slabs, kChunkEntries) {}

  size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }

  // Both are 0-0 if there is no entry.
  StreamId first_id() const { return empty() ? StreamId{} : id_of(items_.peek(End::Front)); }
  StreamId last_id() const { return empty() ? StreamId{} : id_of(items_.peek(End::Back)); }

  Position begin() const { return items_.begin(); }
  Position end() const { return items_.end(); }
  Position lower_bound(StreamId id) const;
  Position upper_bound(StreamId id) const;
  std::optional<StreamEntry> find(StreamId id) const;

  // These two need a position that is not end().
  StreamId id_at(const Position& position) const { return id_of(*position); }
  StreamEntry at(const Position& position) const;

  // Needs an ID above last_id(), and at least one field.
  void append(StreamId id, StreamFields fields);

  bool erase(StreamId id);
  void pop_front(size_t count) { items_.pop(End::Front, count); }

  // For trimming by whole chunks. The last two need !empty().
  size_t chunk_count() const { return items_.chunk_count(); }
  size_t first_chunk_size() const { return items_.items_in_chunk(0); }
  bool first_chunk_is_below(StreamId id);

  // As in Box.
  size_t memory_bytes() const;
  uint64_t compact(uint64_t cursor) { return items_.compact(cursor); }
  bool release_some() { return items_.release_some(); }

 private:
  static constexpr uint32_t kChunkEntries = 100;

  struct Layout {
    size_t field_count;
    std::string names;  // Packed.

    bool fits(StreamFields fields) const;
  };

  StreamId read_id(PackedReader& reader) const {
    const uint64_t milliseconds = origin_milliseconds_ + reader.varint();
    return {milliseconds, reader.varint()};
  }
  StreamId id_of(std::string_view item) const {
    PackedReader reader(item);
    return read_id(reader);
  }
  size_t layout_for(StreamFields fields);

  Sequence items_;
  uint64_t origin_milliseconds_ = 0;
  std::vector<Layout> layouts_;  // Numbered from 1.
  StreamId first_chunk_reach_;   // Where a first chunk ended when that was last looked up.
};

// Finds entries one after another. One that directly follows the last found takes no search.
class EntryFinder {
 public:
  explicit EntryFinder(const StreamEntries& entries) : entries_(entries), next_(entries.begin()) {}

  std::optional<StreamEntry> find(StreamId id);

 private:
  bool is_at(StreamId id) const { return next_ != entries_.end() && entries_.id_at(next_) == id; }

  const StreamEntries& entries_;
  StreamEntries::Position next_;
};

}  // namespace mayfly
