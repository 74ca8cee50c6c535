// The 24 bits in which each key's use is recorded, for eviction and OBJECT. They hold one of:
//
//   the second of its last use or change, modulo 194 days
//   the minute of its last use, modulo 45 days, and 8 bits that count its uses
//
// The count is Redis's. Each step up is less likely than the one before, so 255 stands for about a
// million uses, and it drops by one for each period without any.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "expire/random.hpp"
#include "storage/entry.hpp"

namespace mayfly {

// What a snapshot or RESTORE says of a key's use. Only the part that stamps now hold is kept.
struct SavedUse {
  std::optional<uint64_t> idle_seconds;
  std::optional<uint8_t> frequency;
};

class Stamps {
 public:
  enum class Meaning { LastUse, LastChange, Frequency };

  struct Rules {
    Meaning meaning = Meaning::LastUse;
    int64_t log_factor = 0;
    std::chrono::minutes decay_period{0};  // 0: never
  };

  void set_rules(const Rules& rules) { rules_ = rules; }
  bool counts_uses() const { return rules_.meaning == Meaning::Frequency; }

  void set_time(WallTime now) {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(now.time_since_epoch());
    seconds_ = static_cast<uint32_t>(seconds.count());
  }

  // Off for a client that has asked so.
  void set_touching(bool touching) { touching_ = touching; }
  bool is_touching() const { return touching_; }

  // While a child process shares the memory, a read must not make the kernel copy a page.
  void set_sparing_pages(bool sparing) { sparing_pages_ = sparing; }

  void on_creation(Entry& entry) const {
    entry.set_stamp(counts_uses() ? with_count(kFirstCount) : seconds_);
  }
  void on_read(Entry& entry) {
    if (!sparing_pages_ && rules_.meaning != Meaning::LastChange) on_write(entry);
  }
  void on_write(Entry& entry) {
    if (touching_) entry.set_stamp(counts_uses() ? counted(entry) : seconds_);
  }

  void restore(Entry& entry, const SavedUse& use) const;

  std::chrono::seconds idle_time(const Entry& entry) const {
    return std::chrono::seconds((seconds_ - entry.stamp()) & Entry::kStampMask);
  }
  uint8_t frequency(const Entry& entry) const;

 private:
  static constexpr uint8_t kFirstCount = 5;  // So that a new key is not the first to go.

  uint16_t minutes() const { return static_cast<uint16_t>(seconds_ / 60); }
  uint32_t with_count(uint8_t count) const { return uint32_t{minutes()} << 8 | count; }
  uint32_t counted(const Entry& entry);

  Rules rules_;
  uint32_t seconds_ = 0;
  bool touching_ = true;
  bool sparing_pages_ = false;
  Random random_{1};
};

}  // namespace mayfly
