#include "storage/slabs.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <memory>
#include <new>

namespace mayfly {
namespace {

constexpr size_t kMaxSpareLargeBytes = 8 * 1024 * 1024;

// A smaller slot has hardly any page to itself.
constexpr size_t kMinTrimmedSlotBytes = 12 * 1024;

// Gives the kernel the whole pages in a range, and returns how many bytes those are.
size_t return_pages(void* start, size_t size) {
  const auto page_bytes = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  if (std::align(page_bytes, page_bytes, start, size) == nullptr) return 0;
  size -= size % page_bytes;
  madvise(start, size, MADV_DONTNEED);
  return size;
}

char* map_aligned(size_t size) {
  void* const mapping =
      mmap(nullptr, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();

  // The kernel hands out addresses downwards, so keeping the upper part leaves no gaps.
  char* const start = static_cast<char*>(mapping);
  const size_t excess_above = reinterpret_cast<uintptr_t>(start) % size;
  char* const aligned = start + size - excess_above;
  munmap(start, aligned - start);
  if (excess_above > 0) munmap(aligned + size, excess_above);
  return aligned;
}

}  // namespace

Slabs::~Slabs() {
  assert(used_bytes_ == 0);
  while (!empty_.empty()) unmap_empty_slab();
}

void* Slabs::allocate_large(size_t size) {
  spare_large_bytes_ -= std::min(spare_large_bytes_, size);
  return ::operator new(size, std::align_val_t{kMaxAlignment});
}

// The heap keeps the pages of a freed block for as long as its neighbours are left alone. That
// suits values that replace each other, but not a wave of deletions.
void Slabs::free_large(void* block, size_t size) {
  if (spare_large_bytes_ + size <= kMaxSpareLargeBytes) {
    spare_large_bytes_ += size;
  } else {
    return_pages(block, size);
  }
  ::operator delete(block, std::align_val_t{kMaxAlignment});
}

Slabs::Slab& Slabs::open_slab(size_t slot_bytes) {
  static_assert(class_of(kMaxSlotBytes) == kClassCount - 1);
  void* memory = nullptr;
  uint32_t touched = 0;
  if (empty_.empty()) {
    memory = map_aligned(kSlabBytes);
    madvise(memory, kSlabBytes, MADV_NOHUGEPAGE);
    ASAN_POISON_MEMORY_REGION(static_cast<Slab*>(memory) + 1, kSlabBytes - sizeof(Slab));
  } else {
    memory = empty_.back();
    touched = empty_.back()->touched_bytes();
    empty_.pop_back();
  }
  auto* const slab = new (memory) Slab{.slot_bytes = static_cast<uint32_t>(slot_bytes),
                                       .unused = sizeof(Slab),
                                       .touched_before = touched,
                                       .index = static_cast<uint32_t>(slabs_.size())};
  slabs_.push_back(slab);
  link(*slab);
  return *slab;
}

void Slabs::retire(Slab& slab) {
  if (!slab.is_full()) unlink(slab);
  slabs_.back()->index = slab.index;
  slabs_[slab.index] = slabs_.back();
  slabs_.pop_back();
  empty_.push_back(&slab);
}

void Slabs::link(Slab& slab) {
  Slab*& first = open_[class_of(slab.slot_bytes)];
  slab.previous = nullptr;
  slab.next = first;
  if (first != nullptr) first->previous = &slab;
  first = &slab;
}

void Slabs::unlink(Slab& slab) {
  (slab.previous != nullptr ? slab.previous->next : open_[class_of(slab.slot_bytes)]) = slab.next;
  if (slab.next != nullptr) slab.next->previous = slab.previous;
}

size_t Slabs::trim(size_t cursor) {
  if (cursor >= slabs_.size()) return 0;
  Slab& slab = *slabs_[cursor];
  if (slab.touched_before > slab.unused) {
    return_pages(slab.at(slab.unused), kSlabBytes - slab.unused);
    slab.touched_before = 0;
  }
  if (slab.slot_bytes >= kMinTrimmedSlotBytes) trim_free_slots(slab);
  return cursor + 1;
}

[[gnu::no_sanitize_address]] void Slabs::trim_free_slots(Slab& slab) {
  slab.trimmed = 0;
  for (uint32_t offset = slab.free_list; offset != 0;) {
    FreeSlot& slot = slab.free_slot(offset);
    if (slot.trimmed == 0) {
      slot.trimmed = static_cast<uint32_t>(return_pages(&slot + 1, slab.slot_bytes - sizeof slot));
    }
    slab.trimmed += slot.trimmed;
    offset = slot.next;
  }
}

void Slabs::unmap_empty_slab() {
  ASAN_UNPOISON_MEMORY_REGION(empty_.back(), kSlabBytes);
  munmap(empty_.back(), kSlabBytes);
  empty_.pop_back();
}

size_t Slabs::resident_bytes() const {
  size_t bytes = 0;
  for (const Slab* slab : slabs_) bytes += slab->resident_bytes();
  for (const Slab* slab : empty_) bytes += slab->resident_bytes();
  return bytes;
}

}  // namespace mayfly
