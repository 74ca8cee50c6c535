// A long sequence of byte strings, in chunks of a few kilobytes: what lists and streams are made
// of.
//
// A chunk is a run of two-ended items with spare room on the side where it grows, so pushing and
// popping move nothing. Every chunk knows the rank of its first item, up to an offset that all
// share, so a rank is found by binary search. A change in the middle renumbers the chunks on its
// shorter side, but only once a rank has been asked for; a stream never does.
#pragma once

#include <cstdint>
#include <string_view>

#include "storage/function_ref.hpp"
#include "storage/slabs.hpp"
#include "storage/types/two_ended.hpp"
#include "storage/types/two_ended_vector.hpp"

namespace mayfly {

// Any change invalidates all positions and views. An item that is added must not be such a view.
class Sequence {
 public:
  // An item, or end().
  class Position {
   public:
    std::string_view operator*() const { return PackedReader(run_.substr(offset_)).item(); }
    Position& operator++() {
      offset_ += two_ended_size(**this);
      if (offset_ == run_.size()) *this = Position(*sequence_, chunk_ + 1);
      return *this;
    }
    Position& operator--();
    bool operator==(const Position& other) const {
      return chunk_ == other.chunk_ && offset_ == other.offset_;
    }

   private:
    friend class Sequence;

    Position(const Sequence& sequence, size_t chunk);

    const Sequence* sequence_;
    size_t chunk_;
    std::string_view run_;
    size_t offset_ = 0;
  };

  // A chunk takes no further item once it has `chunk_items`, or about 4 KB.
  Sequence(Slabs& slabs, uint32_t chunk_items) : slabs_(slabs), chunk_items_(chunk_items) {}
  Sequence(const Sequence& other);
  Sequence& operator=(const Sequence&) = delete;
  ~Sequence();

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  Position begin() const { return {*this, 0}; }
  Position end() const { return {*this, chunks_.size()}; }

  // Needs rank < size().
  Position at(size_t rank) const;

  // The first item that is not `before`, in a sequence where all that are come first.
  Position partition_point(FunctionRef<bool(std::string_view)> before) const;

  // Needs !empty().
  std::string_view peek(End end) const {
    std::string_view run = (end == End::Front ? chunks_.front() : chunks_.back()).run();
    return take(run, end);
  }

  void push(End end, std::string_view item);

  // Adds a run of `count` two-ended items, at least one, that is within a chunk's limits.
  void append(std::string_view run, size_t count);

  // Takes `count` items, at most size(), off one end. Whole chunks go without being read.
  void pop(End end, size_t count = 1);

  // These need a position that is not end().
  void insert(const Position& before, std::string_view item);
  void replace(const Position& position, std::string_view item);
  void erase(const Position& position);

  // Erases up to `limit` copies of `item`, the nearest to `from` first, and returns how many.
  size_t remove(std::string_view item, End from, size_t limit);

  // For trimming by whole chunks. The second needs index < chunk_count().
  size_t chunk_count() const { return chunks_.size(); }
  size_t items_in_chunk(size_t index) const { return chunks_[index].count; }

  // As in Box.
  size_t memory_bytes() const { return capacity_bytes_ + chunks_.size() * sizeof(Chunk); }
  uint64_t compact(uint64_t cursor);
  bool release_some();

 private:
  struct Chunk {
    char* block;
    mutable uint64_t first_rank;  // Only differences count, so it may wrap around.
    uint32_t capacity;
    uint32_t begin;  // The items lie between these two offsets.
    uint32_t end;
    uint32_t count;

    size_t size() const { return end - begin; }
    std::string_view run() const { return {block + begin, size()}; }
    size_t room(End side) const { return side == End::Front ? begin : capacity - end; }
  };

  Chunk& chunk_at(End end) { return end == End::Front ? chunks_.front() : chunks_.back(); }
  Chunk make_chunk(std::string_view run, size_t count, size_t room = 0, End side = End::Back);
  void free_chunk(const Chunk& chunk);
  void drop_chunk(End end);
  void refit(Chunk& chunk, size_t room, End side);
  void make_room(End end, size_t bytes);
  void splice(const Position& at, size_t erased_bytes, std::string_view item);
  void tidy(size_t first, size_t last);
  void renumber(size_t begin, size_t end) const;

  Slabs& slabs_;
  uint32_t chunk_items_;
  mutable bool keeps_ranks_ = false;
  TwoEndedVector<Chunk> chunks_;  // None is empty.
  size_t size_ = 0;
  size_t capacity_bytes_ = 0;
};

}  // namespace mayfly
