// Copying and comparing the short strings that most keys and values are. A call into libc costs
// more than the work, so up to 64 bytes are covered by two words or blocks that may overlap.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace mayfly {

template <class Word>
Word load(const void* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

template <class Word>
void store(void* to, Word word) {
  std::memcpy(to, &word, sizeof word);
}

// GCC cannot always tell that the branches for long strings are dead where a short array is copied.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif

// Returns the end of the copy, which must not overlap `bytes`.
[[gnu::always_inline]] inline char* copy_bytes(std::string_view bytes, char* to) {
  const char* const from = bytes.data();
  const size_t size = bytes.size();
  const auto copy_both_ends = [&] [[gnu::always_inline]] (size_t block) {
    std::memcpy(to, from, block);
    std::memcpy(to + size - block, from + size - block, block);
  };
  if (size > 64) {
    std::memcpy(to, from, size);
  } else if (size > 32) {
    copy_both_ends(32);
  } else if (size >= 16) {
    copy_both_ends(16);
  } else if (size >= 8) {
    copy_both_ends(8);
  } else if (size >= 4) {
    copy_both_ends(4);
  } else if (size > 0) {
    copy_both_ends(1);
    to[size / 2] = from[size / 2];
  }
  return to + size;
}

[[gnu::always_inline]] inline bool same_bytes(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  const auto same_ends = [&]<class Word> [[gnu::always_inline]] (Word) {
    const size_t last = size - sizeof(Word);
    return ((load<Word>(a.data()) ^ load<Word>(b.data())) |
            (load<Word>(&a[last]) ^ load<Word>(&b[last]))) == 0;
  };
  if (size > 32) return a == b;
  if (size > 16) return same_ends(__uint128_t{});
  if (size >= 8) return same_ends(uint64_t{});
  if (size >= 4) return same_ends(uint32_t{});
  return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a.back() == b.back());
}

#pragma GCC diagnostic pop

}  // namespace mayfly
