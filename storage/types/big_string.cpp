#include "storage/types/big_string.hpp"

#include <algorithm>
#include <cstring>

#include "expire/prefetch.hpp"

namespace mayfly {
namespace {

// A large block is seldom in the cache, and a processor fetches only so far ahead in one run of
// addresses. Filling four quarters in turns takes a third less time than memcpy() then, and about
// as long otherwise.
void fill_block(char* block, std::string_view bytes) {
  constexpr size_t kMinBytes = 32 * 1024;
  constexpr size_t kRuns = 4;
  constexpr size_t kStepBytes = 2 * kCacheLineBytes;
  constexpr size_t kAheadBytes = 4 * kStepBytes;
  const size_t run_bytes =
      bytes.size() < kMinBytes ? 0 : (bytes.size() - kAheadBytes) / kRuns / kStepBytes * kStepBytes;
  for (size_t done = 0; done < run_bytes; done += kStepBytes) {
    for (size_t at = done; at < kRuns * run_bytes; at += run_bytes) {
      prefetch_lines(block + at + kAheadBytes, kStepBytes);
      std::memcpy(block + at, &bytes[at], kStepBytes);
    }
  }
  copy_bytes(bytes.substr(kRuns * run_bytes), block + kRuns * run_bytes);
}

}  // namespace

BigString::BigString(Slabs& slabs, std::string_view bytes, size_t capacity)
    : slabs_(slabs), size_(bytes.size()) {
  move_to_new_block(bytes, capacity);
}

bool BigString::try_assign(std::string_view bytes) {
  const bool fits = bytes.size() <= capacity_ && bytes.size() >= capacity_ - capacity_ / 32;
  if (!fits || is_shared()) return false;
  fill_block(block_.get(), bytes);
  size_ = bytes.size();
  return true;
}

char* BigString::edit(size_t size) {
  if (size > capacity_) {
    move_to_new_block(view(), std::max(size, capacity_ + capacity_ / 2));
  } else if (is_shared()) {
    move_to_new_block(view(), capacity_);
  }
  size_ = std::max(size_, size);
  return block_.get();
}

std::unique_ptr<Box> BigString::clone() const {
  return std::make_unique<BigString>(slabs_, view(), size_);
}

uint64_t BigString::compact(uint64_t /*cursor*/) {
  if (Slabs::is_evacuating(block_.get(), capacity_)) move_to_new_block(view(), capacity_);
  return 0;
}

void BigString::move_to_new_block(std::string_view bytes, size_t capacity) {
  const size_t room = Slabs::usable_size(capacity);
  char* const block = static_cast<char*>(slabs_.allocate(room));
  fill_block(block, bytes);
  block_.reset(block, [&slabs = slabs_, room](char* unused) { slabs.free(unused, room); });
  capacity_ = room;
}

}  // namespace mayfly
