// The packed form of a collection: a byte that counts the members, and then their bytes.
#pragma once

#include "storage/key.hpp"
#include "storage/types/packed.hpp"

namespace mayfly {

// A view of a key that is missing or in that form.
class CountedRun {
 public:
  CountedRun(Key& key, ValueType type) : key_(key), type_(type) {}

  size_t count() const { return key_ ? static_cast<uint8_t>(key_.packed().front()) : 0; }
  std::string_view bytes() const { return key_.packed().substr(key_ ? 1 : 0); }

  bool has_room_for(size_t member_bytes) const {
    static_assert(kMaxPackedCount <= UINT8_MAX);
    return fits_packed(count() + 1, bytes().size() + member_bytes);
  }

  // As Key::splice(), within bytes().
  char* splice(size_t offset, size_t erased, size_t inserted, size_t new_count) {
    char* const room = key_ ? key_.splice(type_, 1 + offset, erased, inserted)
                            : key_.splice(type_, 0, 0, 1 + inserted) + 1;
    *(room - offset - 1) = static_cast<char>(new_count);
    return room;
  }

 private:
  Key& key_;
  ValueType type_;
};

}  // namespace mayfly
