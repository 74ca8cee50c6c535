#pragma once

#ifdef MAYFLY_X86_VECTORS
#include <emmintrin.h>
#endif

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "protocol/bytes.hpp"
#include "storage/entry.hpp"

namespace mayfly {

// Some of a bucket's slots, as a range of their numbers.
class Slots {
 public:
  explicit Slots(unsigned bits) : bits_(bits) {}

  bool empty() const { return bits_ == 0; }

  Slots begin() const { return *this; }
  static Slots end() { return Slots(0); }
  unsigned operator*() const { return std::countr_zero(bits_); }
  void operator++() { bits_ &= bits_ - 1; }
  bool operator==(const Slots&) const = default;

 private:
  unsigned bits_;
};

// One cache line of a Table: nine slots, each a 48-bit pointer and a byte of its key's hash. The
// pointer's lowest bit says whether the entry has a deadline.
class alignas(64) Bucket {
 public:
  static constexpr unsigned kSlots = 9;

  static uint8_t tag_of(uint64_t hash) {
    const auto tag = static_cast<uint8_t>(hash);
    return tag == kVacant ? 1 : tag;
  }

  Slots matching(uint8_t tag) const { return Slots(match_bits(tag)); }
  Slots vacant() const { return matching(kVacant); }
  Slots occupied() const { return Slots(match_bits(kVacant) ^ kAllSlots); }
  bool is_occupied(unsigned slot) const { return tags_[slot] != kVacant; }

  // A bit for each slot that has the tag: what matching() uses where there is no vector compare.
  unsigned portable_match_bits(uint8_t tag) const {
    unsigned bits = 0;
    for (unsigned slot = 0; slot < kSlots; ++slot) bits |= unsigned{tags_[slot] == tag} << slot;
    return bits;
  }

  Entry& entry(unsigned slot) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the pointer is stored packed.
    return *reinterpret_cast<Entry*>(reference(slot) & kPointerMask);
  }
  bool has_deadline(unsigned slot) const { return (reference(slot) & 1) != 0; }

  Entry* find(std::string_view key, uint64_t hash) const {
    for (const unsigned slot : matching(tag_of(hash))) {
      if (same_bytes(entry(slot).key(), key)) [[likely]] {
        return &entry(slot);
      }
    }
    return nullptr;
  }

  void fill(unsigned slot, uint8_t tag) { tags_[slot] = tag; }
  void point(unsigned slot, const Entry& entry, bool has_deadline) {
    const uintptr_t packed = reinterpret_cast<uintptr_t>(&entry) | uintptr_t{has_deadline};
    std::memcpy(&references_[slot * kReferenceBytes], &packed, kReferenceBytes);
  }
  void vacate(unsigned slot) { tags_[slot] = kVacant; }

  // Counts the entries that found this bucket full and went on to a later one. A count that reaches
  // its maximum stays there, which only makes searches go one bucket further.
  bool has_overflowed() const { return overflow_ != 0; }
  void count_overflow(int change) {
    if (overflow_ != UINT8_MAX) overflow_ = static_cast<uint8_t>(overflow_ + change);
  }

 private:
  static constexpr uint8_t kVacant = 0;
  static constexpr unsigned kAllSlots = (1U << kSlots) - 1;
  static constexpr size_t kReferenceBytes = 6;
  static constexpr uintptr_t kPointerMask = (uintptr_t{1} << 8 * kReferenceBytes) - 2;

  const char* bytes() const { return reinterpret_cast<const char*>(this); }
  uintptr_t reference(unsigned slot) const {
    return load<uintptr_t>(bytes() + slot * kReferenceBytes);
  }

  unsigned match_bits(uint8_t tag) const {
#ifdef MAYFLY_X86_VECTORS
    constexpr size_t kLastVector = sizeof(Bucket) - sizeof(__m128i);
    const __m128i equal =
        _mm_cmpeq_epi8(load<__m128i>(bytes() + kLastVector), _mm_set1_epi8(static_cast<char>(tag)));
    return _mm_movemask_epi8(equal) >> (sizeof references_ - kLastVector) & kAllSlots;
#else
    return portable_match_bits(tag);
#endif
  }

  std::array<char, kSlots * kReferenceBytes> references_{};
  std::array<uint8_t, kSlots> tags_{};
  uint8_t overflow_ = 0;
};

static_assert(sizeof(Bucket) == 64);

}  // namespace mayfly
