#include "storage/types/big_string.hpp"

#include <algorithm>

namespace mayfly {

BigString::BigString(Slabs& slabs, std::string_view bytes, size_t capacity)
    : slabs_(slabs),
      size_(bytes.size()),
      capacity_(Slabs::usable_size(capacity)),
      data_(static_cast<char*>(slabs.allocate(capacity_))) {
  copy_bytes(bytes, data_);
}

bool BigString::try_assign(std::string_view bytes) {
  if (bytes.size() > capacity_ || bytes.size() < capacity_ - capacity_ / 32) return false;
  size_ = bytes.copy(data_, capacity_);
  return true;
}

void BigString::grow_to(size_t size) {
  if (size > capacity_) {
    BigString grown(slabs_, view(), std::max(size, capacity_ + capacity_ / 2));
    std::swap(data_, grown.data_);
    std::swap(capacity_, grown.capacity_);
  }
  size_ = size;
}

std::unique_ptr<Box> BigString::clone() const {
  return std::make_unique<BigString>(slabs_, view(), size_);
}

uint64_t BigString::compact(uint64_t /*cursor*/) {
  data_ = static_cast<char*>(slabs_.relocate(data_, capacity_));
  return 0;
}

}  // namespace mayfly
