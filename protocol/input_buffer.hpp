#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace mayfly {

// The bytes that a client has sent and that have not been executed yet, in one piece, so that
// arguments can be views into it. Its size follows what has arrived: small for a quiet client,
// large enough for a pipeline in one read, and never a multiple of what was only promised.
class InputBuffer {
 public:
  static constexpr size_t kIdleBytes = 512;

  std::string_view unread() const { return {bytes_.get() + begin_, end_ - begin_}; }
  size_t capacity() const { return capacity_; }

  void consume(size_t count) { begin_ += count; }

  // Room for the next read; invalidates views. The first unread request is expected to be
  // `declared_bytes` long, which only ever limits growth.
  std::span<char> prepare(size_t declared_bytes = 0);

  // Accepts the first `count` bytes of the prepared room.
  void commit(size_t count) {
    end_ += count;
    filled_ = end_ == capacity_;
  }

  void append(std::string_view bytes);

  bool is_oversized() const { return capacity_ > std::max(kIdleBytes, 4 * unread().size()); }

  // Gives back the room that is not in use; invalidates views and prepared room.
  void shrink();

 private:
  void reallocate(size_t capacity);

  std::unique_ptr<char[]> bytes_;
  size_t capacity_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
  bool filled_ = false;  // The last read could have brought more.
};

}  // namespace mayfly
