#pragma once

#include "storage/keyspace.hpp"

namespace mayfly {

// Databases that no client can see, in which a snapshot is loaded. Nothing in them is dead or
// reported. They take the place of the real ones only once they are whole, so a load that fails
// changes nothing.
class Staging {
 public:
  explicit Staging(Keyspace& keyspace) : keyspace_(keyspace) {
    gate_.stamps = keyspace.gate().stamps;
    databases_.reserve(keyspace.databases().size());
    for (const Database& real : keyspace.databases()) {
      databases_.emplace_back(real.index(), keyspace.arena(), gate_, keyspace.prefetcher());
    }
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    for (Database& database : databases_) database.flush();
  }

  std::span<Database> databases() { return databases_; }

  Prefetcher& prefetcher() { return keyspace_.prefetcher(); }

  void commit() {
    for (Database& database : databases_) {
      keyspace_.database(database.index()).swap_contents(database);
    }
  }

 private:
  Keyspace& keyspace_;
  Gate gate_;
  Gate::IgnoringDeadlines ignoring_{gate_};
  std::vector<Database> databases_;
};

}  // namespace mayfly
