#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace mayfly {

// Replies that wait to be sent, in a queue of chunks: appending is a pointer bump, and neither a
// large reply nor a slow reader makes bytes move.
class OutputBuffer {
 public:
  // The most that reserve() may be asked for.
  static constexpr size_t kMaxReserveBytes = 512;

  // Returns room for `count` bytes. commit() takes the end of what was written there.
  char* reserve(size_t count) {
    if (static_cast<size_t>(end_ - cursor_) < count) [[unlikely]] {
      add_chunk(count);
    }
    return cursor_;
  }
  void commit(char* end) { cursor_ = end; }

  void append(std::string_view bytes);

  // Appends without copying. `bytes` must not change while anything shares them.
  void append_shared(std::shared_ptr<const char> bytes, size_t size);

  // Moves all of `other` to the end of this.
  void take(OutputBuffer& other);

  size_t size() const { return sealed_bytes_ + (cursor_ - begin_) - sent_bytes_; }
  bool empty() const { return size() == 0; }
  size_t capacity() const;
  size_t shared_bytes() const { return shared_bytes_; }  // Part of the capacity.

  // Fills `pieces` with the oldest bytes, and returns the part of it that was used.
  std::span<std::string_view> peek(std::span<std::string_view> pieces) const;
  void consume(size_t count);

  // Passes all the bytes to visit(piece), and consumes them.
  template <class Visit>
  void drain(Visit visit) {
    for (std::string_view piece; !empty(); consume(piece.size())) visit(peek({&piece, 1}).front());
  }

  // Drops the contents and frees the memory.
  void release();

  // A buffer that would grow past its limit discards what it holds and all that follows. So a
  // command always runs to its end, and its client is closed afterwards.
  void set_limit(size_t bytes) { limit_ = bytes; }
  bool overflowed() const { return overflowed_; }

 private:
  struct Chunk {
    std::unique_ptr<char[]> bytes;
    size_t size;                         // Of the last chunk, its capacity.
    std::shared_ptr<const char> shared;  // Instead of `bytes`, but never in the last chunk.

    const char* data() const { return shared ? shared.get() : bytes.get(); }
  };

  void add_chunk(size_t wanted_bytes);
  void seal(size_t coming_bytes);
  void open_chunk(size_t size);

  // Into the last chunk.
  char* cursor_ = nullptr;
  char* end_ = nullptr;
  char* begin_ = nullptr;

  size_t sealed_bytes_ = 0;  // In the chunks from first_ up to, but not including, the last.
  size_t sent_bytes_ = 0;    // Of chunk first_.
  size_t shared_bytes_ = 0;
  size_t first_ = 0;
  std::vector<Chunk> chunks_;
  size_t limit_ = SIZE_MAX;
  bool overflowed_ = false;
};

}  // namespace mayfly
