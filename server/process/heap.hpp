// The general heap: mimalloc, or the sanitizer's allocator in a sanitized build.
#pragma once

#include <cstddef>

namespace mayfly {

// The bytes that operator new has handed out and not had back.
size_t allocated_heap_bytes();

void return_free_heap_pages();

}  // namespace mayfly
