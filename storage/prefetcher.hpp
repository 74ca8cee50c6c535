// Overlaps the cache misses of many look-ups.
//
// A look-up in a large table misses the cache twice, on the bucket and then on the entry, and that
// costs more than all the rest of a GET. Each miss is usually one in the TLB too, and a prefetch
// does not retire before its address is translated. So prefetches overlap only if they stand close
// together, and each step is taken for all of the look-ups in one tight loop.
//
// What it learns on the way, a key's hash and bucket, then gives the real look-up a head start.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "storage/table.hpp"

namespace mayfly {

class Prefetcher {
 public:
  // More than this would push the first out of the cache before they are used.
  static constexpr size_t kCapacity = 256;

  struct Found {
    Entry* entry;
    uint64_t hash;
  };

  explicit Prefetcher(const Arena& arena) : arena_(arena) {}

  size_t size() const { return size_; }
  bool is_full() const { return size_ == kCapacity; }

  // The table must stay as it is until run(), and the key's bytes until clear(). Look-ups past the
  // capacity are ignored.
  void add(const Table& table, std::string_view key, bool may_insert) {
    if (is_full()) return;
    Lookup& lookup = lookups_[size_++];
    lookup.table = &table;
    lookup.key = key;
    lookup.may_insert = may_insert;
    lookup.hash = table.hash(key);
  }

  void run();
  void clear() { size_ = 0; }

  // Says which look-up, by the order of adding, is likely to be the next that find() is asked for.
  void expect(size_t index) { expected_ = index; }

  // Looks up any key. It is quicker for the very view that is expected.
  Found find(const Table& table, std::string_view key) {
    const Lookup& lookup = lookups_[expected_ % kCapacity];
    if (expected_ >= size_ || lookup.key.data() != key.data() || lookup.key.size() != key.size() ||
        lookup.table != &table || bucket_arrays_freed_ != arena_.bucket_arrays_freed) {
      const uint64_t hash = table.hash(key);
      return {table.find(key, hash), hash};
    }
    ++expected_;
    Entry* const entry = lookup.probe.bucket->find(key, lookup.hash);
    return {entry != nullptr ? entry : table.find(key, lookup.hash), lookup.hash};
  }

 private:
  struct Lookup {
    const Table* table;
    std::string_view key;
    uint64_t hash;
    Table::Probe probe;
    bool may_insert;
  };

  const Arena& arena_;
  uint64_t bucket_arrays_freed_ = 0;  // As of run().
  size_t size_ = 0;
  size_t expected_ = 0;
  std::array<Lookup, kCapacity> lookups_{};
};

}  // namespace mayfly
