#include "storage/types/sequence.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace mayfly {
namespace {

constexpr size_t kChunkBytes = 4096;
constexpr size_t kMinRoomBytes = 64;
constexpr size_t kChunksPerStep = 64;

}  // namespace

Sequence::Position::Position(const Sequence& sequence, size_t chunk)
    : sequence_(&sequence), chunk_(chunk) {
  if (chunk < sequence.chunks_.size()) run_ = sequence.chunks_[chunk].run();
}

Sequence::Position& Sequence::Position::operator--() {
  if (offset_ == 0) {
    *this = Position(*sequence_, chunk_ - 1);
    offset_ = run_.size();
  }
  std::string_view before = run_.substr(0, offset_);
  take_last(before);
  offset_ = before.size();
  return *this;
}

Sequence::Sequence(const Sequence& other)
    : slabs_(other.slabs_), chunk_items_(other.chunk_items_), size_(other.size_) {
  for (const Chunk& chunk : other.chunks_) chunks_.push_back(make_chunk(chunk.run(), chunk.count));
}

Sequence::~Sequence() {
  for (const Chunk& chunk : chunks_) free_chunk(chunk);
}

Sequence::Position Sequence::at(size_t rank) const {
  if (rank == 0) return begin();
  if (rank == size_ - 1) return --end();
  if (!std::exchange(keeps_ranks_, true)) renumber(0, chunks_.size());
  const uint64_t origin = chunks_.front().first_rank;
  const Chunk* const chunk = std::ranges::partition_point(
      chunks_, [&](const Chunk& each) { return each.first_rank - origin + each.count <= rank; });
  Position position(*this, chunk - chunks_.begin());
  position.offset_ = offset_in(chunk->run(), chunk->count, rank - (chunk->first_rank - origin));
  return position;
}

// Readers of a stream mostly ask for its newest items, so the last chunk is read from the back.
Sequence::Position Sequence::partition_point(FunctionRef<bool(std::string_view)> before) const {
  const auto starts_before = [&](const Chunk& chunk) {
    return before(PackedReader(chunk.run()).item());
  };
  if (empty() || !starts_before(chunks_.front())) return begin();
  Position position = end();
  if (starts_before(chunks_.back())) {
    for (Position previous = position; !before(*--previous);) position = previous;
    return position;
  }
  position = {*this, std::ranges::partition_point(chunks_, starts_before) - chunks_.begin() - 1UL};
  while (before(*position)) ++position;
  return position;
}

void Sequence::push(End end, std::string_view item) {
  const size_t bytes = two_ended_size(item);
  make_room(end, bytes);
  Chunk& chunk = chunk_at(end);
  if (end == End::Front) {
    write_two_ended(chunk.block + (chunk.begin -= static_cast<uint32_t>(bytes)), item);
    --chunk.first_rank;
  } else {
    write_two_ended(chunk.block + chunk.end, item);
    chunk.end += static_cast<uint32_t>(bytes);
  }
  ++chunk.count;
  ++size_;
}

void Sequence::append(std::string_view run, size_t count) {
  Chunk chunk = make_chunk(run, count);
  if (!empty()) chunk.first_rank = chunks_.back().first_rank + chunks_.back().count;
  chunks_.push_back(chunk);
  size_ += count;
}

void Sequence::make_room(End end, size_t bytes) {
  uint64_t rank = 0;
  size_t expected_bytes = kMinRoomBytes;
  if (!chunks_.empty()) {
    Chunk& chunk = chunk_at(end);
    // Room is added in proportion to the whole, so that a short sequence is not mostly room.
    const size_t spare_bytes = std::max(kMinRoomBytes, capacity_bytes_ / 4);
    if (chunk.count < chunk_items_ && chunk.size() + bytes <= kChunkBytes) {
      if (chunk.room(end) >= bytes) return;
      return refit(
          chunk, std::clamp(std::min(chunk.size(), spare_bytes), bytes, kChunkBytes - chunk.size()),
          end);
    }
    if (chunk.size() < chunk.capacity - chunk.capacity / 8) refit(chunk, 0, end);
    rank = chunk.first_rank + (end == End::Front ? 0 : chunk.count);
    expected_bytes = std::min({chunk.size(), kChunkBytes, spare_bytes});
  }
  Chunk chunk = make_chunk("", 0, std::max(bytes, expected_bytes), end);
  chunk.first_rank = rank;
  end == End::Front ? chunks_.push_front(chunk) : chunks_.push_back(chunk);
}

void Sequence::pop(End end, size_t count) {
  size_ -= count;
  while (count > 0 && count >= chunk_at(end).count) {
    count -= chunk_at(end).count;
    drop_chunk(end);
  }
  if (count == 0) return;

  Chunk& chunk = chunk_at(end);
  std::string_view run = chunk.run();
  for (size_t i = 0; i < count; ++i) take(run, end);
  chunk.begin = static_cast<uint32_t>(run.data() - chunk.block);
  chunk.end = static_cast<uint32_t>(chunk.begin + run.size());
  chunk.count -= static_cast<uint32_t>(count);
  if (end == End::Front) chunk.first_rank += count;
}

void Sequence::insert(const Position& before, std::string_view item) {
  const size_t chunks_after = chunks_.size() - before.chunk_ - 1;
  splice(before, 0, item);
  ++size_;
  renumber(before.chunk_, chunks_.size() - chunks_after);
}

void Sequence::replace(const Position& position, std::string_view item) {
  if ((*position).size() != item.size()) return splice(position, two_ended_size(*position), item);
  const Chunk& chunk = chunks_[position.chunk_];
  write_two_ended(chunk.block + chunk.begin + position.offset_, item);
}

// Rewrites one chunk, as several if it has outgrown its limits.
void Sequence::splice(const Position& at, size_t erased_bytes, std::string_view item) {
  const Chunk old = chunks_[at.chunk_];
  std::string bytes(old.size() - erased_bytes + two_ended_size(item), '\0');
  char* const out = copy_bytes(old.run().substr(0, at.offset_), bytes.data());
  copy_bytes(old.run().substr(at.offset_ + erased_bytes), write_two_ended(out, item));
  free_chunk(old);

  size_t count = old.count + (erased_bytes == 0 ? 1 : 0);
  uint64_t rank = old.first_rank;
  size_t index = at.chunk_;
  for (std::string_view rest = bytes; count > 0; ++index) {
    size_t taken = count;
    size_t size = rest.size();
    while (taken > 1 && (size > kChunkBytes || taken > chunk_items_)) {
      size = offset_in(rest, count, taken /= 2);
    }
    Chunk chunk = make_chunk(rest.substr(0, size), taken);
    chunk.first_rank = rank;
    if (index == at.chunk_) {
      chunks_[index] = chunk;
    } else {
      chunks_.insert(index, chunk);
    }
    rest.remove_prefix(size);
    count -= taken;
    rank += taken;
  }
}

void Sequence::erase(const Position& position) {
  Chunk& chunk = chunks_[position.chunk_];
  const size_t bytes = two_ended_size(*position);
  char* const start = chunk.block + chunk.begin + position.offset_;
  std::memmove(start, start + bytes, chunk.size() - position.offset_ - bytes);
  chunk.end -= static_cast<uint32_t>(bytes);
  --chunk.count;
  --size_;
  tidy(position.chunk_, position.chunk_);
}

size_t Sequence::remove(std::string_view item, End from, size_t limit) {
  size_t total = 0;
  size_t first = SIZE_MAX;
  size_t last = 0;
  for (size_t step = 0; step < chunks_.size() && total < limit; ++step) {
    const size_t index = from == End::Front ? step : chunks_.size() - 1 - step;
    Chunk& chunk = chunks_[index];
    const size_t removed =
        remove_copies({chunk.block + chunk.begin, chunk.size()}, item, from, limit - total);
    if (removed == 0) continue;
    chunk.end -= static_cast<uint32_t>(removed * two_ended_size(item));
    chunk.count -= static_cast<uint32_t>(removed);
    total += removed;
    first = std::min(first, index);
    last = std::max(last, index);
  }
  size_ -= total;
  if (total > 0) tidy(first, last);
  return total;
}

// After these chunks have lost items: drops the empty ones, and joins or shrinks the sparse ones.
void Sequence::tidy(size_t first, size_t last) {
  size_t kept = first;
  for (size_t index = first; index <= last; ++index) {
    Chunk chunk = chunks_[index];
    Chunk* const previous = kept > 0 ? &chunks_[kept - 1] : nullptr;
    if (chunk.count == 0) {
      free_chunk(chunk);
    } else if (previous != nullptr && previous->size() + chunk.size() <= kChunkBytes / 2 &&
               previous->count + chunk.count <= chunk_items_ / 2) {
      refit(*previous, chunk.size(), End::Back);
      copy_bytes(chunk.run(), previous->block + previous->end);
      previous->end += static_cast<uint32_t>(chunk.size());
      previous->count += chunk.count;
      free_chunk(chunk);
    } else {
      if (chunk.size() < chunk.capacity / 2) refit(chunk, 0, End::Back);
      chunks_[kept++] = chunk;
    }
  }
  chunks_.erase(kept, last + 1);
  renumber(first > 0 ? first - 1 : 0, kept);
}

// After the counts of these chunks have changed.
void Sequence::renumber(size_t begin, size_t end) const {
  if (!keeps_ranks_) return;
  if (begin < chunks_.size() - end) {
    for (size_t i = end; i-- > 0;)
      chunks_[i].first_rank = chunks_[i + 1].first_rank - chunks_[i].count;
  } else {
    for (size_t i = std::max<size_t>(begin, 1); i < chunks_.size(); ++i) {
      chunks_[i].first_rank = chunks_[i - 1].first_rank + chunks_[i - 1].count;
    }
  }
}

Sequence::Chunk Sequence::make_chunk(std::string_view run, size_t count, size_t room, End side) {
  const size_t capacity = Slabs::usable_size(run.size() + room);
  const size_t begin = side == End::Front ? capacity - run.size() : 0;
  const Chunk chunk{.block = static_cast<char*>(slabs_.allocate(capacity)),
                    .capacity = static_cast<uint32_t>(capacity),
                    .begin = static_cast<uint32_t>(begin),
                    .end = static_cast<uint32_t>(begin + run.size()),
                    .count = static_cast<uint32_t>(count)};
  copy_bytes(run, chunk.block + begin);
  capacity_bytes_ += capacity;
  return chunk;
}

void Sequence::free_chunk(const Chunk& chunk) {
  slabs_.free(chunk.block, chunk.capacity);
  capacity_bytes_ -= chunk.capacity;
}

void Sequence::drop_chunk(End end) {
  free_chunk(chunk_at(end));
  end == End::Front ? chunks_.pop_front() : chunks_.pop_back();
}

void Sequence::refit(Chunk& chunk, size_t room, End side) {
  Chunk refitted = make_chunk(chunk.run(), chunk.count, room, side);
  refitted.first_rank = chunk.first_rank;
  free_chunk(chunk);
  chunk = refitted;
}

uint64_t Sequence::compact(uint64_t cursor) {
  for (size_t step = 0; step < kChunksPerStep && cursor < chunks_.size(); ++step) {
    Chunk& chunk = chunks_[cursor++];
    chunk.block = static_cast<char*>(slabs_.relocate(chunk.block, chunk.capacity));
  }
  return cursor < chunks_.size() ? cursor : 0;
}

bool Sequence::release_some() {
  for (size_t step = 0; step < kChunksPerStep && !chunks_.empty(); ++step) drop_chunk(End::Back);
  return chunks_.empty();
}

}  // namespace mayfly
