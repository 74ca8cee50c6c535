#pragma once

#include <cstddef>
#include <optional>

#include "expire/clock.hpp"
#include "server/host.hpp"
#include "storage/compactor.hpp"
#include "storage/keyspace.hpp"

namespace mayfly {

// Accounts for memory, and sees that what is no longer needed goes back to the operating system:
// the trash, sparse slabs, empty slabs, and the free pages of slabs and of the general heap.
class MemoryKeeper {
 public:
  MemoryKeeper(Keyspace& keyspace, Host& host)
      : arena_(keyspace.arena()), host_(host), compactor_(keyspace) {}

  size_t used_bytes() const { return arena_.slabs.used_bytes() + host_.heap_bytes(); }
  size_t peak_bytes() const { return std::max(peak_bytes_, used_bytes()); }
  size_t startup_bytes() const { return startup_bytes_; }
  void mark_startup() { startup_bytes_ = used_bytes(); }
  void reset_peak() { peak_bytes_ = 0; }

  const Compactor& compactor() const { return compactor_; }

  // Once a tick: notes the use of memory, and now and then decides what to give back.
  void tick(SteadyTime now);

  // While a child process shares the memory, moving a value makes the kernel copy pages. So only
  // the usual passes run, which mostly touch pages that deletions have had copied already.
  void set_sparing_pages(bool sparing) { sparing_pages_ = sparing; }

  // Gives back all that can be, starting with the next step().
  void purge() { purge_requested_ = true; }

  bool has_work() const;
  void step();

 private:
  void review(bool thorough);

  Arena& arena_;
  Host& host_;
  Compactor compactor_;
  size_t startup_bytes_ = 0;
  size_t peak_bytes_ = 0;
  SteadyTime next_review_;
  size_t unneeded_slabs_ = 0;  // The fewest that stood empty at any tick since the last review.
  size_t slabs_to_unmap_ = 0;
  std::optional<size_t> trim_cursor_;
  bool purge_requested_ = false;
  bool sparing_pages_ = false;
};

}  // namespace mayfly
