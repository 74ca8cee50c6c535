#pragma once

#include <string_view>

#include "storage/box.hpp"
#include "storage/slabs.hpp"

namespace mayfly {

// A string outside its entry: one so long that RENAME should not copy it, or one that keeps growing
// and needs spare room.
class BigString final : public Box {
 public:
  BigString(Slabs& slabs, std::string_view bytes, size_t capacity);
  BigString(const BigString&) = delete;
  BigString& operator=(const BigString&) = delete;
  ~BigString() override { slabs_.free(data_, capacity_); }

  std::string_view view() const { return {data_, size_}; }
  char* data() { return data_; }

  // Overwrites the string if that needs no new block and wastes little of the present one.
  bool try_assign(std::string_view bytes);

  // Adds bytes for the caller to fill. Room grows geometrically.
  void grow_to(size_t size);

  std::unique_ptr<Box> clone() const override;
  size_t memory_bytes() const override { return sizeof *this + capacity_; }
  std::string_view encoding() const override { return "raw"; }
  uint64_t compact(uint64_t cursor) override;

 private:
  Slabs& slabs_;
  size_t size_;
  size_t capacity_;
  char* data_;
};

}  // namespace mayfly
