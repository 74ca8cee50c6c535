#include "storage/prefetcher.hpp"

#include <algorithm>
#include <span>

namespace mayfly {
namespace {

constexpr size_t kCacheLineBytes = 64;

// Some processors drop a prefetch while they are busy with others. None drops a load.
void touch(const void* byte) {
  [[maybe_unused]] const char loaded = *static_cast<const volatile char*>(byte);
}

}  // namespace

void Prefetcher::run() {
  constexpr int kMaxBuckets = 4;  // Hardly any key is further from its home.
  frees_ = arena_.slabs.free_count();

  std::array<Lookup*, kCapacity> unresolved;
  std::span<Lookup*> open(unresolved.data(), size_);
  for (size_t i = 0; i < size_; ++i) {
    open[i] = &lookups_[i];
    open[i]->probe = open[i]->table->start_probe(open[i]->hash());
    __builtin_prefetch(open[i]->probe.bucket);
  }

  for (int round = 0; round < kMaxBuckets && !open.empty(); ++round) {
    size_t still_open = 0;
    for (Lookup* lookup : open) {
      const Bucket& bucket = *lookup->probe.bucket;
      if (const Slots matches = bucket.matching(Bucket::tag_of(lookup->hash())); !matches.empty()) {
        lookup->candidate = &bucket.entry(*matches);
        continue;
      }
      if (lookup->may_insert) lookup->table->expires().prefetch(lookup->probe.place);
      if (!bucket.has_overflowed()) continue;
      lookup->probe = lookup->table->next_probe(lookup->probe);
      __builtin_prefetch(lookup->probe.bucket);
      open[still_open++] = lookup;
    }
    open = open.first(still_open);
  }

  const std::span<const Lookup> lookups(lookups_.data(), size_);
  for (const Lookup& lookup : lookups) {
    if (lookup.candidate == nullptr) continue;
    touch(lookup.candidate);
    __builtin_prefetch(reinterpret_cast<const char*>(lookup.candidate) + kCacheLineBytes - 1);
  }
  for (const Lookup& lookup : lookups) {
    if (lookup.candidate == nullptr) continue;
    const size_t size = std::min(lookup.candidate->size_bytes(), kCacheLineBytes);
    touch(reinterpret_cast<const char*>(lookup.candidate) + size - 1);
  }
}

}  // namespace mayfly
