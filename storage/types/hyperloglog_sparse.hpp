// The sparse form of a HyperLogLog: its registers in order, as runs of equal ones.
//
//   00llllll            l + 1 zeros
//   01llllll llllllll   l + 1 zeros
//   1rrrrrll            l + 1 registers of rank r + 1
//
// The runs come from clients. They are corrupt unless they cover exactly all registers.
#pragma once

#include "storage/types/hyperloglog_registers.hpp"

namespace mayfly::hyperloglog {

inline constexpr std::string_view kEmptyRuns = "\x7f\xff";

// Anything longer is corrupt.
inline constexpr size_t kMaxRunsBytes = 2 * kRegisterCount;

// These two add to their second argument, and return false if the runs are corrupt.
bool merge_sparse(std::string_view runs, Registers& registers);
bool count_sparse_ranks(std::string_view runs, RankCounts& counts);

// Raises registers in place. The same registers can be written in many ways, and it arrives at the
// one that Redis would.
class SparseEditor {
 public:
  enum class Outcome : uint8_t { Unchanged, Raised, DoesNotFit, Corrupt };

  // The runs are the first `size` bytes at `runs`. There is room for them to grow to `max_size`.
  SparseEditor(char* runs, size_t size, size_t max_size)
      : runs_(runs), size_(size), max_size_(max_size) {}

  std::string_view runs() const { return {runs_, size_}; }

  // Looks only at the runs up to the register's. Calls in ascending order take one pass in all.
  Outcome raise(Observation observation);

 private:
  // The start of a run.
  struct Place {
    size_t offset = 0;
    unsigned index = 0;
  };

  Place seek(unsigned index);
  void replace(size_t offset, size_t erased, std::string_view inserted);
  void join_runs();

  char* runs_;
  size_t size_;
  size_t max_size_;
  Place previous_;  // The run before the one last sought, or else the first.
};

}  // namespace mayfly::hyperloglog
