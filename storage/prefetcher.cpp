#include "storage/prefetcher.hpp"

#include <span>

namespace mayfly {

void Prefetcher::run() {
  constexpr int kMaxBuckets = 4;  // Hardly any key is further from its home.
  bucket_arrays_freed_ = arena_.bucket_arrays_freed;

  std::array<Lookup*, kCapacity> unresolved;
  std::span<Lookup*> open(unresolved.data(), size_);
  for (size_t i = 0; i < size_; ++i) {
    open[i] = &lookups_[i];
    open[i]->probe = open[i]->table->start_probe(open[i]->hash);
    __builtin_prefetch(open[i]->probe.bucket);
  }

  for (int round = 0; round < kMaxBuckets && !open.empty(); ++round) {
    size_t still_open = 0;
    for (Lookup* lookup : open) {
      const Bucket& bucket = *lookup->probe.bucket;
      if (const Slots matches = bucket.matching(Bucket::tag_of(lookup->hash)); !matches.empty()) {
        const char* const entry = reinterpret_cast<const char*>(&bucket.entry(*matches));
        __builtin_prefetch(entry);
        __builtin_prefetch(entry + 63);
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
}

}  // namespace mayfly
