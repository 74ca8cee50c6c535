#include "protocol/output_buffer.hpp"

#include <algorithm>

namespace mayfly {
namespace {

constexpr size_t kMaxChunkBytes = 128 * 1024;

}  // namespace

void OutputBuffer::append(std::string_view bytes) {
  while (!bytes.empty() && !overflowed_) {
    if (cursor_ == end_) add_chunk(bytes.size());
    const size_t count = bytes.copy(cursor_, end_ - cursor_);
    cursor_ += count;
    bytes.remove_prefix(count);
  }
}

void OutputBuffer::append_shared(std::shared_ptr<const char> bytes, size_t size) {
  seal(size);
  if (!overflowed_) {
    chunks_.push_back({.size = size, .shared = std::move(bytes)});
    sealed_bytes_ += size;
    shared_bytes_ += size;
  }
  open_chunk(kMaxReserveBytes);
}

size_t OutputBuffer::capacity() const {
  return sealed_bytes_ + (end_ - begin_);
}

std::span<std::string_view> OutputBuffer::peek(std::span<std::string_view> pieces) const {
  const size_t count = std::min(pieces.size(), chunks_.size() - first_);
  for (size_t i = 0; i < count; ++i) {
    const Chunk& chunk = chunks_[first_ + i];
    pieces[i] = {chunk.data(), &chunk == &chunks_.back() ? cursor_ - begin_ : chunk.size};
  }
  if (count > 0) pieces[0].remove_prefix(sent_bytes_);
  return pieces.first(count);
}

void OutputBuffer::take(OutputBuffer& other) {
  overflowed_ |= other.overflowed_;
  other.drain([this](std::string_view piece) { append(piece); });
}

void OutputBuffer::consume(size_t count) {
  sent_bytes_ += count;
  while (first_ + 1 < chunks_.size() && sent_bytes_ >= chunks_[first_].size) {
    Chunk& sent = chunks_[first_++];
    sent_bytes_ -= sent.size;
    sealed_bytes_ -= sent.size;
    if (sent.shared) shared_bytes_ -= sent.size;
    sent = {};
  }
  if (first_ > 0 && 2 * first_ >= chunks_.size()) {
    chunks_.erase(chunks_.begin(), chunks_.begin() + static_cast<ptrdiff_t>(first_));
    first_ = 0;
  }
  if (empty()) {
    cursor_ = begin_;
    sent_bytes_ = 0;
  }
}

void OutputBuffer::release() {
  chunks_ = std::vector<Chunk>();
  cursor_ = end_ = begin_ = nullptr;
  sealed_bytes_ = sent_bytes_ = shared_bytes_ = first_ = 0;
}

// The last chunk is the one that stays, so doubling soon fits a whole turn's replies in one.
void OutputBuffer::add_chunk(size_t wanted_bytes) {
  seal(wanted_bytes);
  const size_t doubled = 2 * static_cast<size_t>(end_ - begin_);
  open_chunk(std::clamp(std::max(doubled, wanted_bytes), kMaxReserveBytes, kMaxChunkBytes));
}

// Ends the last chunk where its bytes do, and checks the limit. A new chunk must follow.
void OutputBuffer::seal(size_t coming_bytes) {
  overflowed_ |= size() + coming_bytes > limit_;
  if (overflowed_) release();
  if (chunks_.empty()) return;
  chunks_.back().size = cursor_ - begin_;
  sealed_bytes_ += chunks_.back().size;
}

void OutputBuffer::open_chunk(size_t size) {
  chunks_.push_back({std::make_unique_for_overwrite<char[]>(size), size});
  cursor_ = begin_ = chunks_.back().bytes.get();
  end_ = begin_ + size;
}

}  // namespace mayfly
