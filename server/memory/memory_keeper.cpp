#include "server/memory/memory_keeper.hpp"

#include <algorithm>

namespace mayfly {
namespace {

// Memory that comes and goes faster than this is kept, since faulting it in again costs more.
constexpr Duration kReviewPeriod = std::chrono::milliseconds(500);

}  // namespace

void MemoryKeeper::tick(SteadyTime now) {
  peak_bytes_ = peak_bytes();
  unneeded_slabs_ = std::min(unneeded_slabs_, arena_.slabs.empty_slab_count());
  if (now < next_review_) return;
  next_review_ = now + kReviewPeriod;
  review(false);
}

void MemoryKeeper::review(bool thorough) {
  slabs_to_unmap_ = thorough ? SIZE_MAX : unneeded_slabs_;
  unneeded_slabs_ = SIZE_MAX;
  trim_cursor_ = trim_cursor_.value_or(0);
  compactor_.start(thorough && !sparing_pages_);
  host_.trim_heap();
}

bool MemoryKeeper::has_work() const {
  return !arena_.trash.empty() || purge_requested_ || slabs_to_unmap_ > 0 || trim_cursor_ ||
         compactor_.is_running();
}

void MemoryKeeper::step() {
  if (!arena_.trash.empty()) {
    arena_.trash.release_some();
  } else if (slabs_to_unmap_ > 0 && arena_.slabs.empty_slab_count() > 0) {
    arena_.slabs.unmap_empty_slab();
    --slabs_to_unmap_;
  } else if (trim_cursor_) {
    trim_cursor_ = arena_.slabs.trim(*trim_cursor_);
    if (trim_cursor_ == 0) trim_cursor_.reset();
  } else if (compactor_.is_running()) {
    compactor_.step();
    if (compactor_.is_running()) return;
    slabs_to_unmap_ = SIZE_MAX;
    trim_cursor_ = 0;
  } else if (purge_requested_) {
    purge_requested_ = false;
    review(true);
  } else {
    slabs_to_unmap_ = 0;
  }
}

}  // namespace mayfly
