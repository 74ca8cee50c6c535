// The second expiry index of a database: the collections whose members have deadlines.
//
// It is a Table of their names, in which each entry's deadline is no later than the earliest in
// that collection. So it is sampled and swept exactly as the keys are. What comes due is not freed,
// though, but handed to the database, which reclaims the dead members and watches the rest anew.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/table.hpp"

namespace mayfly {

class MemberIndex final : public Disposable {
 public:
  explicit MemberIndex(Arena& arena) : names_(arena) {}

  size_t size() const { return names_.size() + due_.size(); }
  Deadline earliest() const {
    return due_.empty() ? names_.expires().earliest() : Deadline::at({});
  }

  // The earlier of two deadlines for one name stands.
  void watch(std::string_view name, Deadline deadline);
  void forget(std::string_view name);

  // These take a name out of the index if its deadline has passed. It may since have been given to
  // another value, or to none. The first looks at a random one, and the second for the earliest.
  std::optional<std::string> draw_due(WallTime now);
  std::optional<std::string> next_due(WallTime now);

  // Like next_due(), but it takes only the very earliest, and may need several calls to find it.
  std::optional<std::string> take_earliest(WallTime now);

  std::optional<std::string> find_if(FunctionRef<bool(std::string_view)> condition) const;

  // As in Table.
  uint64_t compact(uint64_t cursor) {
    return names_.compact(cursor, [](Entry& /*entry*/) {});
  }

  bool release_some() override { return names_.release_some(); }

 private:
  std::optional<std::string> take_swept();

  Table names_;
  std::vector<std::string> due_;  // Swept in one step, and not yet handed out.
};

}  // namespace mayfly
