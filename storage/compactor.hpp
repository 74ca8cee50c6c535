// Returns the memory of sparse slabs by moving their survivors.
//
// A block does not know who points to it, so the compactor goes the other way: it walks every table
// and every box, and lets Slabs::relocate() move the blocks that lie behind a fence. A pass starts
// only when it will free a fixed share of all memory, which keeps its cost proportional to the
// deletions that made it necessary.
#pragma once

#include <string>
#include <vector>

#include "storage/keyspace.hpp"

namespace mayfly {

class Compactor {
 public:
  explicit Compactor(Keyspace& keyspace) : keyspace_(keyspace) {}

  // Starts a pass, if none is running and the slabs are worth evacuating. A pass that could move
  // nothing is not repeated until something has been freed.
  void start(bool thorough);
  bool is_running() const { return stage_ != Stage::Idle; }

  // Does a small, bounded part of the pass. It moves entries, so no command may be in progress.
  void step();

  uint64_t passes() const { return passes_; }

 private:
  // Each database goes through those from Keys on.
  enum class Stage { Idle, Planning, Keys, MemberIndex, LocalKeys };

  uint64_t step_stage();
  void next_stage();
  void step_box();

  Keyspace& keyspace_;
  Stage stage_ = Stage::Idle;
  uint64_t frees_at_start_ = 0;
  uint64_t passes_ = 0;
  size_t database_ = 0;
  uint64_t cursor_ = 0;
  std::vector<std::string> boxed_keys_;  // Seen in the last segment, and still to be walked.
  uint64_t box_cursor_ = 0;
};

}  // namespace mayfly
