// How Slabs close their holes: which slots are fenced off, and what becomes of them.
#include <algorithm>
#include <cstring>

#include "storage/slabs.hpp"

namespace mayfly {
namespace {

// An evacuation costs a walk over every block, so it has to free this much in all, and this much
// for each block, though never less than 2% of the data, and never more than 10%.
constexpr size_t kMinGainBytes = 1024 * 1024;
constexpr size_t kGainBytesPerBlock = 8;

// A size is left alone if it would give less than this, or if that takes too much copying.
constexpr size_t kMinSizeGainBytes = 8 * 1024;
constexpr size_t kMaxCopiedPerGained = 16;

}  // namespace

// Those of one size.
struct Slabs::Holes {
  size_t bytes = 0;
  size_t resident_bytes = 0;

  bool are_worth_closing() const {
    return resident_bytes >= std::max(kMinSizeGainBytes, bytes / kMaxCopiedPerGained);
  }
};

Slabs::Holes Slabs::holes_of(size_t size_class) const {
  Holes holes;
  for (const Slab* slab = open_[size_class]; slab != nullptr; slab = slab->next) {
    holes.bytes += slab->hole_bytes();
    holes.resident_bytes += slab->hole_bytes() - std::min(slab->hole_bytes(), slab->trimmed);
  }
  return holes;
}

bool Slabs::is_worth_evacuating(bool thorough) const {
  size_t gain = 0;
  for (size_t size_class = 0; size_class < kClassCount; ++size_class) {
    if (const Holes holes = holes_of(size_class); holes.are_worth_closing()) {
      gain += holes.resident_bytes;
    }
  }
  if (thorough || gain < kMinGainBytes) return thorough && gain > 0;
  size_t blocks = 0;
  for (const Slab* slab : slabs_) blocks += slab->live_slots;
  return gain >= std::clamp(blocks * kGainBytesPerBlock, used_bytes_ / 50, used_bytes_ / 10);
}

// The slabs that lose nothing get a fence too, or they would grow instead of filling holes.
size_t Slabs::plan_evacuation(size_t cursor) {
  while (cursor < kClassCount && !holes_of(cursor).are_worth_closing()) ++cursor;
  if (cursor == kClassCount) return 0;

  std::vector<Slab*> slabs;
  for (Slab* slab = open_[cursor]; slab != nullptr; slab = slab->next) slabs.push_back(slab);
  std::ranges::sort(slabs, {}, &Slab::live_slots);
  size_t left = holes_of(cursor).bytes;
  for (Slab* slab : slabs) {
    const auto fenced = static_cast<uint32_t>(std::min(left, slab->unused - sizeof(Slab)));
    raise_fence(*slab, slab->unused - fenced);
    left -= fenced;
  }
  return cursor + 1;
}

// Needs a slab that is not full.
[[gnu::no_sanitize_address]] void Slabs::raise_fence(Slab& slab, uint32_t fence) {
  slab.fence = fence;
  if (fence == sizeof(Slab)) {
    slab.fenced_live_slots = slab.live_slots;
    slab.fenced_free_list = std::exchange(slab.free_list, 0);
  } else if (fence < slab.unused) {
    slab.fenced_live_slots = (slab.unused - fence) / slab.slot_bytes;
    for (uint32_t offset = std::exchange(slab.free_list, 0); offset != 0;) {
      uint32_t& list = offset >= fence ? slab.fenced_free_list : slab.free_list;
      slab.fenced_live_slots -= offset >= fence ? 1 : 0;
      FreeSlot& slot = slab.free_slot(offset);
      const uint32_t next = slot.next;
      slot.next = list;
      list = offset;
      offset = next;
    }
  }
  if (slab.is_full()) unlink(slab);
}

// If a block has stayed behind the fence, the slab keeps its length and gets its holes back.
[[gnu::no_sanitize_address]] void Slabs::lift_fence(Slab& slab) {
  const bool was_full = slab.is_full();
  if (slab.fenced_live_slots == 0) {
    slab.touched_before = slab.touched_bytes();
    slab.unused = slab.fence;
  } else if (slab.free_list == 0) {
    slab.free_list = slab.fenced_free_list;
  } else {
    uint32_t last = slab.free_list;
    while (slab.free_slot(last).next != 0) last = slab.free_slot(last).next;
    slab.free_slot(last).next = slab.fenced_free_list;
  }
  slab.fence = kSlabBytes;
  slab.fenced_live_slots = slab.fenced_free_list = 0;
  if (was_full && !slab.is_full()) link(slab);
}

void Slabs::end_evacuation() {
  for (Slab* slab : slabs_) {
    if (slab->fence != kSlabBytes) lift_fence(*slab);
  }
}

void* Slabs::relocate(void* block, size_t size) {
  if (!is_evacuating(block, size)) return block;
  void* const moved = std::memcpy(allocate(size), block, size);
  free(block, size);
  return moved;
}

}  // namespace mayfly
