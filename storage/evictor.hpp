// Chooses the keys to give up when memory is short.
//
// Like Redis it samples, and looks at `samples` keys for each that it evicts. But it takes them a
// window at a time, from neighbouring buckets, whose cache misses overlap. The worst of a large
// window are also a better guess than the worst of each few. The window goes round the table like a
// clock's hand, since one that has just been thinned has only good keys left. Victims are
// remembered by name, and one that has been used in the meantime is let off.
#pragma once

#include <string>
#include <vector>

#include "storage/keyspace.hpp"

namespace mayfly {

struct EvictionRule {
  enum class Order { ByStamp, ByDeadline, Random };

  Order order = Order::ByStamp;
  bool spares_lasting_keys = false;
  size_t samples = 1;

  bool operator==(const EvictionRule&) const = default;
};

class Evictor {
 public:
  explicit Evictor(Keyspace& keyspace) : keyspace_(keyspace), hands_(keyspace.databases().size()) {}

  // False if the rule leaves no key to evict.
  bool evict_one(const EvictionRule& rule);

 private:
  struct Candidate {
    uint64_t badness;
    size_t database;
    const Entry* entry;
  };

  struct Victim {
    size_t database;
    std::string name;
    uint32_t stamp;
    Deadline deadline;
  };

  size_t eligible_in(const Database& database) const;
  uint64_t badness_of(const Entry& entry) const;
  void sample(const Database& database, size_t count);
  void choose_victims();

  Keyspace& keyspace_;
  EvictionRule rule_;
  std::vector<uint64_t> hands_;  // By database.
  std::vector<Candidate> window_;
  std::vector<Victim> victims_;  // The worst is last.
};

}  // namespace mayfly
