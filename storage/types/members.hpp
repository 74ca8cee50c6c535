// Members that are found by name, each perhaps with a value and a deadline: a hash or a set. It
// also serves the deadlines of a sorted set, whose values are its stored scores.
//
// A small one is a CountedRun, in the order of arrival. Each member is its name and, in a hash, its
// value. Once any has had a deadline, each also ends with its own or with an empty item, and the
// run starts with the earliest.
//
// A large one is a Table like a database's, with the same index of deadlines, and it stays one.
//
// The gate frees dead members on the way in, but often only so many, and on a replica none. So
// nothing here shows a dead member, and a write that names a dead field replaces it as if it were
// not there. Since a replay does see it, such a write's effect must not depend on that.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "storage/function_ref.hpp"
#include "storage/key.hpp"
#include "storage/types/member.hpp"

namespace mayfly {

class MemberTable;

// A view of a key that is missing or has the given type. Changes report nothing, and invalidate all
// slots and views.
class Members {
 public:
  using Visitor = FunctionRef<void(const Member&)>;

  static constexpr size_t kReclaimedAtOnce = 1024;

  // The deadlines of members lie below this, in Unix milliseconds.
  static constexpr uint64_t kDeadlineLimit = uint64_t{1} << 48;

  // A name that has been looked up. Without a live member it has no value and no deadline.
  class Slot : public Member {
   public:
    explicit operator bool() const { return is_live_; }

   private:
    friend class Members;

    bool is_live_ = false;
    Entry* entry_ = nullptr;  // These two are for a table,
    uint64_t hash_ = 0;
    size_t offset_ = 0;  // and these for the packed form. A new member goes at the end.
    size_t bytes_ = 0;
    Deadline packed_deadline_;  // Also of a dead member.
  };

  Members(Key& key, ValueType type) : key_(key), type_(type) {}

  // Not even a dead member.
  bool stores_nothing() const;

  // Dead members do not count, so it has to look at those that are held.
  size_t size() const;

  // On a primary it does not search a large collection, but leaves the answer to the sweep.
  bool has_live_member() const;

  // The lesser of size() and `limit`.
  size_t size_up_to(size_t limit) const;

  // No member's deadline is earlier.
  Deadline earliest() const;
  bool has_deadlines() const;

  // If not, it holds none.
  bool holds_dead_members() const;

  // A step towards making earliest() exact. True once it is, or has not passed.
  bool refine_earliest();

  Slot find(std::string_view name) const;

  // Adds or replaces a member of a hash or a set. Neither its name nor `value` may be a view into
  // it.
  void put(Slot slot, std::string_view value = {}, Deadline deadline = Deadline::never());

  // Needs a live member.
  void set_deadline(const Slot& slot, Deadline deadline);

  // Says whether there was a live member. A dead one is left to expiry, which reports it.
  bool erase(const Slot& slot);

  // Visitors must not change this collection. scan() is as Table::scan(), and pick() visits
  // picks_among(size(), count) members.
  void for_each(Visitor visit) const;
  uint64_t scan(uint64_t cursor, size_t count, Visitor visit) const;
  void pick(int64_t count, Visitor visit) const;

  // Frees about kReclaimedAtOnce dead members at most, and returns their names.
  std::vector<std::string> reclaim_some();

  // Turns a missing or packed hash or set into a table, ready for so many members.
  void make_large(size_t expected = 0);

 private:
  MemberTable& box() const;
  Table& table() const;
  std::string_view packed() const;
  Packing packing() const;
  bool is_dead(Deadline deadline) const;
  size_t stored_count() const;
  template <class Visit>
  void for_each_packed(Visit visit) const;
  bool put_packed(Slot& slot, const Member& member);
  char* splice(const Slot& slot, size_t bytes);
  void update_earliest(Deadline removed, Deadline added);
  void put_in_table(const Slot& slot, const Member& member);
  void repack(const Packing& packing, FunctionRef<bool(const Member&)> keep);
  bool try_drawing(size_t picks, bool distinct, Visitor visit) const;

  Key& key_;
  ValueType type_;
};

}  // namespace mayfly
