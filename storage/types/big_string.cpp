#include "storage/types/big_string.hpp"

#include <algorithm>

namespace mayfly {

BigString::BigString(Slabs& slabs, std::string_view bytes, size_t capacity)
    : slabs_(slabs), size_(bytes.size()) {
  move_to_new_block(bytes, capacity);
}

bool BigString::try_assign(std::string_view bytes) {
  const bool fits = bytes.size() <= capacity_ && bytes.size() >= capacity_ - capacity_ / 32;
  if (!fits || is_shared()) return false;
  size_ = bytes.copy(block_.get(), capacity_);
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
  copy_bytes(bytes, block);
  block_.reset(block, [&slabs = slabs_, room](char* unused) { slabs.free(unused, room); });
  capacity_ = room;
}

}  // namespace mayfly
