#pragma once

#include <map>
#include <memory>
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
  Database& drafts() { return drafts_; }  // For Draft.

  // On a writable replica, by database: the keys that clients have written, each due when it has to
  // be looked at again.
  using LocalKeys = std::map<size_t, std::unique_ptr<MemberIndex>>;
  LocalKeys& local_keys() { return local_keys_; }

  void flush_all() {
    for (Database& each : databases_) each.flush();
    ++full_flushes_;
  }
  uint64_t full_flushes() const { return full_flushes_; }

  // The databases' indexes of keys come first, and then their indexes of members.
  size_t index_count() const override { return 2 * databases_.size(); }
  Sample sample(size_t index, size_t count) override {
    Database& database = databases_[index % databases_.size()];
    return is_of_keys(index) ? database.sample(count) : database.sample_members(count);
  }
  Deadline earliest(size_t index) const override {
    const Database& database = databases_[index % databases_.size()];
    return is_of_keys(index) ? database.table().expires().earliest()
                             : database.member_index().earliest();
  }
  void sweep_step(size_t index) override {
    Database& database = databases_[index % databases_.size()];
    is_of_keys(index) ? database.sweep_step() : database.sweep_members_step();
  }
  bool refine_step(size_t index) {
    Database& database = databases_[index % databases_.size()];
    return is_of_keys(index) ? database.refine_step() : database.refine_members_step();
  }

 private:
  bool is_of_keys(size_t index) const { return index < databases_.size(); }

  Arena arena_;
  Gate gate_;
  Prefetcher prefetcher_{arena_};
  std::vector<Database> databases_;
  LocalKeys local_keys_;
  uint64_t full_flushes_ = 0;
  Gate unheard_gate_;
  Database drafts_{0, arena_, unheard_gate_, prefetcher_};
};

}  // namespace mayfly
