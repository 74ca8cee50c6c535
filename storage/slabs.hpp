// The allocator for user data.
//
// Memory comes from the kernel in aligned slabs, each cut into slots of one size. There are 64
// sizes to each doubling and no header on a slot, so under 1% is lost to rounding on average. A
// slab's pages are touched in order, so a size that is barely used costs barely any memory.
//
// A general heap cannot return a page while one survivor lives on it. Here every slot has an owner
// that can move it. For each size, plan_evacuation() fences off as many slots as there are holes:
// the emptiest slabs whole, and the end of one more. Owners pass each of their blocks to
// relocate(), which moves those behind a fence into the holes before one. So an evacuation takes no
// new memory, and copies no more than it frees. Whole pages that are free need no move: trim()
// returns those inside large slots, and those past a slab's last slot.
#pragma once

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "expire/prefetch.hpp"
#include "protocol/bytes.hpp"

namespace mayfly {

class Slabs {
 public:
  static constexpr size_t kSlabBytes = 2 * 1024 * 1024;

  // Larger blocks come from the general heap.
  static constexpr size_t kMaxSlotBytes = 512 * 1024;

  // Blocks are aligned to the largest power of two that divides their size, from 2 up to this.
  static constexpr size_t kMaxAlignment = 64;

  Slabs() = default;
  Slabs(const Slabs&) = delete;
  Slabs& operator=(const Slabs&) = delete;
  ~Slabs();

  // The room in a block of `size` bytes. A block may be freed under any size with the same room.
  static constexpr size_t usable_size(size_t size) {
    if (size > kMaxSlotBytes) return size;
    const size_t last = (size < kMinSlotBytes ? kMinSlotBytes : size) - 1;
    return (last | ((size_t{1} << step_bits(last)) - 1)) + 1;
  }

  void* allocate(size_t size);
  void free(void* block, size_t size);
  uint64_t free_count() const { return free_count_; }

  // Whether the gain would pay for showing every block. Being `thorough` makes any gain enough.
  bool is_worth_evacuating(bool thorough) const;

  // Plans for one size at a time. As with SCAN, the cursor starts and ends at 0.
  size_t plan_evacuation(size_t cursor);
  void end_evacuation();

  // Returns where the block is from now on: elsewhere, if it was behind a fence.
  void* relocate(void* block, size_t size);
  static bool is_evacuating(void* block, size_t size) {
    return size <= kMaxSlotBytes && offset_of(block) >= slab_of(block).fence;
  }

  // Returns the free pages of the slabs in use, a slab at a time, with the same kind of cursor.
  size_t trim(size_t cursor);

  // Empty slabs are kept for reuse until this returns them to the kernel, one at a time.
  size_t empty_slab_count() const { return empty_.size(); }
  void unmap_empty_slab();

  // These leave out the blocks that the general heap holds.
  size_t used_bytes() const { return used_bytes_; }
  size_t resident_bytes() const;

 private:
  static constexpr size_t kMinSlotBytes = 8;
  static constexpr unsigned kStepsPerDoublingBits = 6;

  // What a free slot starts with.
  struct [[gnu::packed]] FreeSlot {
    uint32_t next;  // The offset of another; 0 at the end.
    uint32_t trimmed;
  };

  // The header at the start of a slab. Offsets count from there.
  struct alignas(kMaxAlignment) Slab {
    uint32_t slot_bytes;
    uint32_t free_list;  // The offset of the first FreeSlot, or 0.
    uint32_t unused;     // The offset from which no slot has been handed out.
    uint32_t live_slots;
    uint32_t touched_before;  // Bytes that earlier uses of the slab left resident.
    uint32_t trimmed;         // Bytes of its free slots that were not resident after the last trim.
    uint32_t fence = kSlabBytes;  // No slot is handed out from this offset on.
    uint32_t fenced_live_slots;
    uint32_t fenced_free_list;
    uint32_t index;  // In slabs_.
    Slab* previous;
    Slab* next;

    char* at(uint32_t offset) { return reinterpret_cast<char*>(this) + offset; }
    FreeSlot& free_slot(uint32_t offset) { return *reinterpret_cast<FreeSlot*>(at(offset)); }
    bool is_full() const { return free_list == 0 && unused + slot_bytes > fence; }
    uint32_t live_bytes() const { return live_slots * slot_bytes; }
    uint32_t hole_bytes() const { return unused - uint32_t{sizeof(Slab)} - live_bytes(); }
    uint32_t touched_bytes() const { return std::max(unused, touched_before); }
    uint32_t resident_bytes() const { return std::max(live_bytes(), touched_bytes() - trimmed); }
  };
  static_assert(sizeof(Slab) == kMaxAlignment);

  static constexpr unsigned step_bits(size_t last_byte) {
    return static_cast<unsigned>(std::bit_width((last_byte >> (kStepsPerDoublingBits + 1)) | 1));
  }
  static constexpr size_t class_of(size_t slot_bytes) {
    const unsigned bits = step_bits(slot_bytes - 1);
    return (size_t{bits - 1} << kStepsPerDoublingBits) + ((slot_bytes - 1) >> bits);
  }
  static constexpr size_t kClassCount = 13 << kStepsPerDoublingBits;

  static uint32_t offset_of(const void* block) {
    return reinterpret_cast<uintptr_t>(block) & (kSlabBytes - 1);
  }
  static Slab& slab_of(void* block) {
    return *reinterpret_cast<Slab*>(static_cast<char*>(block) - offset_of(block));
  }

  void* allocate_large(size_t size);
  void free_large(void* block, size_t size);
  Slab& open_slab(size_t slot_bytes);
  static void trim_free_slots(Slab& slab);
  void retire(Slab& slab);
  void link(Slab& slab);
  void unlink(Slab& slab);

  // In slabs_evacuation.cpp.
  struct Holes;
  Holes holes_of(size_t size_class) const;
  void raise_fence(Slab& slab, uint32_t fence);
  void lift_fence(Slab& slab);

  // For each size, the list of slabs that are not full.
  std::array<Slab*, kClassCount> open_{};
  std::vector<Slab*> slabs_;  // All that have live slots.
  std::vector<Slab*> empty_;
  size_t used_bytes_ = 0;
  size_t spare_large_bytes_ = 0;  // Freed to the heap with their pages, and not yet taken again.
  uint64_t free_count_ = 0;
};

inline void* Slabs::allocate(size_t size) {
  if (size > kMaxSlotBytes) return allocate_large(size);
  const size_t slot_bytes = usable_size(size);
  Slab* const open = open_[class_of(slot_bytes)];
  Slab& slab = open != nullptr ? *open : open_slab(slot_bytes);

  char* const slot = slab.at(slab.free_list != 0 ? slab.free_list : slab.unused);
  ASAN_UNPOISON_MEMORY_REGION(slot, slot_bytes);
  if (slab.free_list != 0) {
    slab.free_list = load<FreeSlot>(slot).next;
    prefetch(slab.at(slab.free_list));
  } else {
    slab.unused += slab.slot_bytes;
  }
  ++slab.live_slots;
  used_bytes_ += slot_bytes;
  if (slab.is_full()) unlink(slab);
  return slot;
}

inline void Slabs::free(void* block, size_t size) {
  ++free_count_;
  if (size > kMaxSlotBytes) return free_large(block, size);
  Slab& slab = slab_of(block);
  const bool is_fenced = offset_of(block) >= slab.fence;
  if (is_fenced) {
    --slab.fenced_live_slots;
  } else if (slab.is_full()) {
    link(slab);
  }
  uint32_t& list = is_fenced ? slab.fenced_free_list : slab.free_list;
  store(block, FreeSlot{.next = std::exchange(list, offset_of(block))});
  ASAN_POISON_MEMORY_REGION(block, slab.slot_bytes);
  used_bytes_ -= slab.slot_bytes;
  if (--slab.live_slots == 0) retire(slab);
}

}  // namespace mayfly
