#include "storage/stamps.hpp"

#include <algorithm>

namespace mayfly {

void Stamps::restore(Entry& entry, const SavedUse& use) const {
  on_creation(entry);
  if (counts_uses()) {
    if (use.frequency) entry.set_stamp(with_count(*use.frequency));
  } else if (use.idle_seconds) {
    // Half the range leaves it room to grow older before it wraps.
    const uint64_t idle = std::min<uint64_t>(*use.idle_seconds, Entry::kStampMask / 2);
    entry.set_stamp(seconds_ - static_cast<uint32_t>(idle));
  }
}

uint8_t Stamps::frequency(const Entry& entry) const {
  const auto count = static_cast<uint8_t>(entry.stamp());
  const auto unused_minutes = static_cast<uint16_t>(minutes() - (entry.stamp() >> 8));
  const int64_t period = rules_.decay_period.count();
  return static_cast<uint8_t>(
      std::max<int64_t>(0, count - (period > 0 ? unused_minutes / period : 0)));
}

uint32_t Stamps::counted(const Entry& entry) {
  const uint8_t count = frequency(entry);
  const uint64_t odds = std::max(count - kFirstCount, 0) * rules_.log_factor + 1;
  return with_count(count < UINT8_MAX && random_.below(odds) == 0 ? count + 1 : count);
}

}  // namespace mayfly
