// Overlaps the cache misses of many look-ups.
//
// A look-up in a large table misses the cache twice, on the bucket and then on the entry, and that
// costs more than all the rest of a GET. Each miss is usually one in the TLB too, and a prefetch
// does not retire before its address is translated. So prefetches overlap only if they stand close
// together, and each step is taken for all of the look-ups in one tight loop.
//
// What it learns on the way, a key's hash and likely entry, then gives the real look-up a head
// start.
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
    lookup.unsalted_hash = arena_.hash(key);
    lookup.candidate = nullptr;
  }

  // Prefetches for the look-ups that have been added since it last ran.
  void run();
  void clear() { size_ = prefetched_ = 0; }

  // After run(), goes on into the collection that a look-up has found. It prefetches a packed one,
  // and returns the table of a large one, in which members can be prefetched in turn.
  const Table* follow(size_t index) const;

  // Says which look-up, by the order of adding, is likely to be the next that find() is asked for.
  void expect(size_t index) { expected_ = index; }

  // Looks up any key. It is quicker for the very view that is expected.
  Found find(const Table& table, std::string_view key) {
    const Lookup& lookup = lookups_[expected_ % kCapacity];
    if (expected_ >= size_ || lookup.key.data() != key.data() || lookup.key.size() != key.size()) {
      const uint64_t hash = table.hash(key);
      return {table.find(key, hash), hash};
    }
    ++expected_;
    const uint64_t hash = table.salted(lookup.unsalted_hash);
    const bool is_known = lookup.candidate != nullptr && lookup.table == &table &&
                          frees_ == arena_.slabs.free_count() &&
                          same_bytes(lookup.candidate->key(), key);
    return {is_known ? lookup.candidate : table.find(key, hash), hash};
  }

 private:
  struct Lookup {
    const Table* table;
    std::string_view key;
    uint64_t unsalted_hash;
    Entry* candidate;  // The first with the key's tag.
    Table::Probe probe;
    bool may_insert;

    uint64_t hash() const { return table->salted(unsalted_hash); }
  };

  const Arena& arena_;
  uint64_t frees_ = 0;  // As of run(). While this stands, the candidates are still there.
  size_t size_ = 0;
  size_t prefetched_ = 0;
  size_t expected_ = 0;
  std::array<Lookup, kCapacity> lookups_{};
};

}  // namespace mayfly
