#pragma once

#include <memory>
#include <string_view>

#include "storage/box.hpp"
#include "storage/slabs.hpp"

namespace mayfly {

// A string outside its entry: one so long that RENAME and GET should not copy it, or one that keeps
// growing and needs spare room.
class BigString final : public Box {
 public:
  BigString(Slabs& slabs, std::string_view bytes, size_t capacity);

  std::string_view view() const { return {block_.get(), size_}; }

  // The bytes as they are now, for as long as the pointer lives, which the Slabs must outlast.
  // Meanwhile, changing the string moves it to a new block.
  std::shared_ptr<const char> share() const { return block_; }

  // Overwrites the string if that needs no new block and wastes little of the present one.
  bool try_assign(std::string_view bytes);

  // Lengthens the string to at least `size`, by bytes for the caller to fill, and returns all of it
  // for writing. Room grows geometrically.
  char* edit(size_t size);

  std::unique_ptr<Box> clone() const override;
  size_t memory_bytes() const override { return sizeof *this + capacity_; }
  std::string_view encoding() const override { return "raw"; }
  uint64_t compact(uint64_t cursor) override;
  bool is_quick_to_free() const override { return capacity_ <= Slabs::kMaxSlotBytes; }

 private:
  bool is_shared() const { return block_.use_count() > 1; }
  void move_to_new_block(std::string_view bytes, size_t capacity);

  Slabs& slabs_;
  size_t size_;
  size_t capacity_ = 0;
  std::shared_ptr<char> block_;
};

}  // namespace mayfly
