// The allocator for user data.
//
// Memory comes from the kernel in aligned slabs, each cut into slots of one size. There are 64
// sizes to each doubling and no header on a slot, so under 1% is lost to rounding on average. A
// slab's pages are touched in order, so a size that is barely used costs barely any memory.
//
// A general heap cannot return a page while one survivor lives on it. Here every slot has an owner
// that can move it: plan_evacuation() marks the emptiest slabs, owners pass each of their blocks to
// relocate(), and the marked slabs fall empty and go back to the kernel. Whole pages that are
// free need no move: trim() returns those inside large slots, and those past a slab's last slot.
#pragma once

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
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

  // Marks slabs for evacuation, unless that would gain too little, and says whether it did. Being
  // `thorough` makes any gain enough.
  bool plan_evacuation(bool thorough);
  void end_evacuation();

  // Returns where the block is from now on: elsewhere, if its slab is being evacuated.
  void* relocate(void* block, size_t size);
  static bool is_evacuating(void* block, size_t size) {
    return size <= kMaxSlotBytes && slab_of(block).evacuating;
  }

  // Returns the free pages of the slabs in use, a slab at a time. As with SCAN, the cursor starts
  // and ends at 0.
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

  // The header at the start of a slab. Offsets count from there.
  struct alignas(kMaxAlignment) Slab {
    uint32_t slot_bytes;
    uint32_t free_list;  // The offset of the first FreeSlot, or 0.
    uint32_t unused;     // The offset from which no slot has been handed out.
    uint32_t live_slots;
    uint32_t touched_before;  // Bytes that earlier uses of the slab left resident.
    uint32_t trimmed;         // Bytes of its free slots that were not resident after the last trim.
    bool evacuating;
    size_t index;  // In slabs_.
    Slab* previous;
    Slab* next;

    char* at(uint32_t offset) { return reinterpret_cast<char*>(this) + offset; }
    bool is_full() const { return free_list == 0 && unused + slot_bytes > kSlabBytes; }
    size_t live_bytes() const { return size_t{live_slots} * slot_bytes; }
    size_t touched_bytes() const { return unused > touched_before ? unused : touched_before; }
    size_t resident_bytes() const { return std::max(live_bytes(), touched_bytes() - trimmed); }
  };

  // What a free slot starts with.
  struct FreeSlot {
    uint32_t next;  // The offset of another; 0 at the end.
    uint32_t trimmed;
  };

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
  size_t gain_worth_a_walk() const;
  void retire(Slab& slab);
  void link(Slab& slab);
  void unlink(Slab& slab);

  // For each size, the list of slabs that have room and are not being evacuated.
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
  if (slab.is_full() && !slab.evacuating) link(slab);
  store(block, FreeSlot{.next = slab.free_list});
  ASAN_POISON_MEMORY_REGION(block, slab.slot_bytes);
  slab.free_list = offset_of(block);
  used_bytes_ -= slab.slot_bytes;
  if (--slab.live_slots == 0) retire(slab);
}

}  // namespace mayfly
