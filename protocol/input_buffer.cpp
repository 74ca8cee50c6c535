#include "protocol/input_buffer.hpp"

#include <algorithm>
#include <cstring>

namespace mayfly {
namespace {

// A pipeline of small requests grows the buffer to this size at most.
constexpr size_t kPipelineBytes = 64 * 1024;

// One read takes at most this much, which bounds a client's share of a turn of the loop.
constexpr size_t kMaxReadBytes = 256 * 1024;

// A buffer larger than this is not kept for the next request.
constexpr size_t kRetainedBytes = 4 * 1024 * 1024;

}  // namespace

std::span<char> InputBuffer::prepare(size_t declared_bytes) {
  const size_t held = end_ - begin_;
  if (capacity_ == 0 || (capacity_ > kRetainedBytes && is_oversized())) {
    shrink();
  } else if (filled_ && capacity_ < kPipelineBytes) {
    reallocate(std::min(4 * capacity_, kPipelineBytes));
  } else if (held <= begin_) {
    // Moving no more than has been consumed keeps the cost linear.
    std::memmove(bytes_.get(), bytes_.get() + begin_, held);
    begin_ = 0;
    end_ = held;
  } else if (end_ == capacity_) {
    const bool ends_soon = declared_bytes > held + held / 4 && declared_bytes < 2 * held;
    reallocate(std::max(capacity_, ends_soon ? declared_bytes + kIdleBytes : 2 * held));
  }
  filled_ = false;
  const size_t awaited = declared_bytes > held ? declared_bytes - held : 0;
  return {bytes_.get() + end_, std::min(capacity_ - end_, awaited + kMaxReadBytes)};
}

void InputBuffer::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::span<char> room = prepare();
    const size_t count = bytes.copy(room.data(), room.size());
    commit(count);
    bytes.remove_prefix(count);
  }
}

void InputBuffer::shrink() {
  reallocate(std::max(kIdleBytes, 2 * unread().size()));
}

void InputBuffer::reallocate(size_t capacity) {
  auto bytes = std::make_unique_for_overwrite<char[]>(capacity);
  end_ = unread().copy(bytes.get(), capacity);
  begin_ = 0;
  bytes_ = std::move(bytes);
  capacity_ = capacity;
  filled_ = false;
}

}  // namespace mayfly
