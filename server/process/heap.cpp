#include "server/process/heap.hpp"

#ifdef MAYFLY_SANITIZE

// NOLINTNEXTLINE(readability-identifier-naming): GCC ships no header for it.
extern "C" size_t __sanitizer_get_current_allocated_bytes();

namespace mayfly {

size_t allocated_heap_bytes() {
  return __sanitizer_get_current_allocated_bytes();
}

void return_free_heap_pages() {}

}  // namespace mayfly

#else

#include <atomic>
#include <new>

#include <mimalloc.h>

namespace {

// The process has one heap, so this is its one global.
constinit std::atomic<size_t> allocated_bytes = 0;

void* counted(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  allocated_bytes.fetch_add(mi_usable_size(block), std::memory_order_relaxed);
  return block;
}

void release(void* block) noexcept {
  allocated_bytes.fetch_sub(mi_usable_size(block), std::memory_order_relaxed);
  mi_free(block);
}

}  // namespace

// libmimalloc defines every form of these operators itself, so every form is replaced.
// clang-format off
using std::align_val_t;
void* operator new(size_t size) { return counted(mi_malloc(size)); }
void* operator new[](size_t size) { return counted(mi_malloc(size)); }
void* operator new(size_t size, align_val_t to) { return counted(mi_malloc_aligned(size, size_t(to))); }
void* operator new[](size_t size, align_val_t to) { return operator new(size, to); }
void* operator new(size_t size, const std::nothrow_t&) noexcept {
  void* const block = mi_malloc(size);
  return block == nullptr ? nullptr : counted(block);
}
void* operator new[](size_t size, const std::nothrow_t& tag) noexcept { return operator new(size, tag); }
void operator delete(void* block) noexcept { release(block); }
void operator delete[](void* block) noexcept { release(block); }
void operator delete(void* block, size_t) noexcept { release(block); }
void operator delete[](void* block, size_t) noexcept { release(block); }
void operator delete(void* block, align_val_t) noexcept { release(block); }
void operator delete[](void* block, align_val_t) noexcept { release(block); }
void operator delete(void* block, size_t, align_val_t) noexcept { release(block); }
void operator delete[](void* block, size_t, align_val_t) noexcept { release(block); }
// clang-format on

namespace mayfly {

size_t allocated_heap_bytes() {
  return allocated_bytes.load(std::memory_order_relaxed);
}

void return_free_heap_pages() {
  mi_collect(true);
}

}  // namespace mayfly

#endif
