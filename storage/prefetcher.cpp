#include "storage/prefetcher.hpp"

#include <algorithm>
#include <span>

namespace mayfly {
namespace {

constexpr size_t kUsualBoxBytes = 4 * kCacheLineBytes;

// Some processors drop a prefetch while they are busy with others. None drops a load.
void touch(const void* byte) {
  [[maybe_unused]] const char loaded = *static_cast<const volatile char*>(byte);
}

// Entries are not aligned, so most of the short ones reach into a second cache line.
void prefetch_next_line(const Entry& entry) {
  prefetch(reinterpret_cast<const char*>(&entry) + kCacheLineBytes - 1);
}

// All but the start, which is on its way with the header. The processor follows a longer walk by
// itself.
void prefetch_value(const Entry& entry) {
  constexpr size_t kMaxBytes = 1024;
  const std::string_view value = entry.value().substr(0, kMaxBytes);
  for (size_t left = value.size(); left > kCacheLineBytes / 2;
       left -= std::min(left, kCacheLineBytes)) {
    prefetch(&value[left - 1]);
  }
}

}  // namespace

void Prefetcher::run() {
  constexpr int kMaxBuckets = 4;  // Hardly any key is further from its home.
  frees_ = arena_.slabs.free_count();

  std::array<Lookup*, kCapacity> unresolved;
  std::span<Lookup*> open(unresolved.data(), size_ - prefetched_);
  for (size_t i = 0; i < open.size(); ++i) {
    open[i] = &lookups_[prefetched_ + i];
    open[i]->probe = open[i]->table->start_probe(open[i]->hash());
    prefetch(open[i]->probe.bucket);
  }

  for (int round = 0; round < kMaxBuckets && !open.empty(); ++round) {
    size_t still_open = 0;
    for (Lookup* lookup : open) {
      const Bucket& bucket = *lookup->probe.bucket;
      if (const Slots matches = bucket.matching(Bucket::tag_of(lookup->hash())); !matches.empty()) {
        lookup->candidate = &bucket.entry(*matches);
        prefetch(lookup->candidate);
        prefetch_next_line(*lookup->candidate);
        continue;
      }
      if (lookup->may_insert) lookup->table->expires().prefetch_cell(lookup->probe.place);
      if (!bucket.has_overflowed()) continue;
      lookup->probe = lookup->table->next_probe(lookup->probe);
      prefetch(lookup->probe.bucket);
      open[still_open++] = lookup;
    }
    open = open.first(still_open);
  }

  const std::span<const Lookup> lookups(lookups_.data() + prefetched_, size_ - prefetched_);
  prefetched_ = size_;
  for (const Lookup& lookup : lookups) {
    if (lookup.candidate == nullptr) continue;
    touch(lookup.candidate);
    prefetch_next_line(*lookup.candidate);
  }
  for (const Lookup& lookup : lookups) {
    if (lookup.candidate == nullptr) continue;
    const Entry& entry = *lookup.candidate;
    const size_t size = entry.size_bytes();
    touch(reinterpret_cast<const char*>(&entry) + std::min(size, kCacheLineBytes) - 1);
    if (size > kCacheLineBytes && entry.type() == ValueType::String) prefetch_value(entry);
    if (entry.is_boxed()) prefetch_lines(&entry.box(), kUsualBoxBytes);
  }
}

const Table* Prefetcher::follow(size_t index) const {
  if (index >= prefetched_) return nullptr;
  const Entry* const entry = lookups_[index].candidate;
  if (entry == nullptr) return nullptr;
  if (entry->is_boxed()) return entry->box().member_table();
  prefetch_value(*entry);
  return nullptr;
}

}  // namespace mayfly
