#pragma once

#include <vector>

#include "expire/expiry_source.hpp"
#include "storage/arena.hpp"
#include "storage/database.hpp"
#include "storage/gate.hpp"

namespace mayfly {

// All the data: the numbered databases, the memory they live in and the gate they share.
class Keyspace final : public ExpirySource {
 public:
  Keyspace(size_t database_count, const HashSecret& secret, uint64_t seed) : arena_(secret, seed) {
    databases_.reserve(database_count);
    for (size_t index = 0; index < database_count; ++index) {
      databases_.emplace_back(index, arena_, gate_, prefetcher_);
    }
  }

  std::span<Database> databases() { return databases_; }
  Database& database(size_t index) { return databases_[index]; }
  Gate& gate() { return gate_; }
  Arena& arena() { return arena_; }
  Prefetcher& prefetcher() { return prefetcher_; }

  size_t index_count() const override { return databases_.size(); }
  Sample sample(size_t index, size_t count) override { return databases_[index].sample(count); }
  Deadline earliest(size_t index) const override {
    return databases_[index].table().expires().earliest();
  }
  void sweep_step(size_t index) override { databases_[index].sweep_step(); }

 private:
  Arena arena_;
  Gate gate_;
  Prefetcher prefetcher_{arena_};
  std::vector<Database> databases_;
};

}  // namespace mayfly
