// A sorted set: members that are found by name, and kept in order of score and then of name.
//
// A small one is a CountedRun of each member's name and StoredScore, in order. A large one is a
// Table with a RankedTree over it, and stays one.
//
// Only a large one has deadlines, which Members looks after. Reads skip the dead members that are
// still held, also in counting ranks. Changes need a set that holds none, as the gate hands out.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "storage/function_ref.hpp"
#include "storage/types/counted_run.hpp"
#include "storage/types/ranks.hpp"
#include "storage/types/score.hpp"

namespace mayfly {

struct Scored {
  std::string_view name;
  double score;

  bool operator<(const Scored& other) const {
    return score != other.score ? score < other.score : name < other.name;
  }
};

// A view of a key that is missing or a sorted set. Changes report nothing, and invalidate all slots
// and views of names.
class SortedSet {
 public:
  using Visitor = FunctionRef<void(const Scored&)>;

  // A name that has been looked up.
  class Slot {
   public:
    std::string_view name;
    std::optional<double> score;  // If it is a member.

   private:
    friend class SortedSet;

    Entry* entry_ = nullptr;  // These two are for a table,
    uint64_t hash_ = 0;
    size_t rank_ = 0;  // and this for the packed form.
  };

  explicit SortedSet(Key& key) : key_(key) {}

  size_t size() const;
  bool empty() const { return size() == 0; }

  Slot find(std::string_view name) const;

  // Needs a member.
  size_t rank_of(const Slot& slot) const;

  size_t count_before(const Cut& cut) const;
  Ranks between(const Cut& low, const Cut& high) const;

  // Adds a member, or moves it with its deadline. Its name must not be a view into this set, nor
  // its score NaN.
  void put(const Slot& slot, double score);

  // Adds a member that sorts after all the others.
  void append(const Scored& member);

  // Says whether it was a member.
  bool erase(const Slot& slot);

  // These need ranks that exist. Visitors must not change this set.
  void erase(Ranks ranks);
  void walk(Ranks ranks, bool reverse, Visitor visit) const;

  // As Table::scan().
  uint64_t scan(uint64_t cursor, size_t count, Visitor visit) const;

  // Turns a missing or packed set into a large one, ready for so many members.
  void make_large(size_t expected = 0);

 private:
  class Large;

  Large& large() const;
  bool is_dead(const Entry& entry) const;
  bool holds_dead_members() const;
  const std::vector<size_t>& dead_ranks() const;
  size_t rank_among_live(size_t stored_rank) const;
  size_t stored_rank_of(size_t rank) const;
  size_t offset_of(size_t rank) const;
  bool insert_packed(size_t offset, const Scored& member);

  Key& key_;
  CountedRun packed_{key_, ValueType::SortedSet};
  mutable std::optional<std::vector<size_t>> dead_ranks_;  // In order, once they are needed.
};

}  // namespace mayfly
