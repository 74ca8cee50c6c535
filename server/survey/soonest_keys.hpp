// The search for the keys that expire next.
//
// It goes through the table a segment at a time and keeps the best so far. The latest of those is a
// bound, by which the expires dict rules out most segments and buckets unseen. That takes well
// under a millisecond, unless the dict's minima are stale or the filter hides most keys: then it
// may have to look at them all, and the data may change between its steps.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "server/access/key_filter.hpp"
#include "storage/database.hpp"

namespace mayfly {

class SoonestKeys {
 public:
  struct Found {
    Deadline deadline;
    std::string name;

    auto operator<=>(const Found&) const = default;
  };

  SoonestKeys(Database& database, size_t count, KeyFilter filter)
      : database_(&database), count_(count), filter_(std::move(filter)) {}

  // Returns true once it is done.
  bool step();

  // In order, and without those that have gone or changed since they were seen.
  std::vector<Found> result() const;

 private:
  // Spares stand in for those that go.
  size_t capacity() const { return 2 * count_; }
  Deadline bound() const {
    return best_.size() < capacity() ? Deadline::never() : best_.rbegin()->deadline;
  }

  Database* database_;
  size_t count_;
  KeyFilter filter_;
  uint64_t cursor_ = 0;
  std::set<Found> best_;
};

}  // namespace mayfly
