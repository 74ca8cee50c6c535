#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "expire/deadline.hpp"
#include "expire/histogram.hpp"
#include "storage/change.hpp"
#include "storage/entry.hpp"

namespace mayfly {

// What becomes of a key past its deadline.
enum class ExpiryMode {
  Delete,  // On a primary.
  Hide,    // It stays, but nobody sees it: its deletion is someone else's decision.
  Ignore,  // It counts as alive, since a later record of a replay may extend it.
};

enum class Reclaimer { Lazy, Sampled, Sweep };

struct KeyspaceStats {
  uint64_t hits = 0;
  uint64_t misses = 0;
  std::array<uint64_t, 3> reclaimed{};  // By Reclaimer.
  std::array<uint64_t, 3> members_reclaimed{};
  Histogram lateness_milliseconds;  // From a key's deadline until it was freed.

  uint64_t reclaimed_by(Reclaimer reclaimer) const {
    return reclaimed[static_cast<size_t>(reclaimer)];
  }
};

// The rules that every database applies on the way in, and the one way out for changes.
class Gate {
 public:
  // The keyspace's time moves only through set_time(), so it stands still during a command.
  WallTime now() const { return now_; }
  void set_time(WallTime now) {
    now_ = now;
    const auto seconds = std::chrono::floor<std::chrono::seconds>(now.time_since_epoch());
    stamp_ = static_cast<uint32_t>(seconds.count()) & Entry::kStampMask;
  }

  ExpiryMode mode() const { return mode_; }
  void set_mode(ExpiryMode mode) { mode_ = mode; }

  bool is_dead(Deadline deadline) const {
    return deadline.has_passed(now_) && mode_ != ExpiryMode::Ignore;
  }

  // Whether a command that sets this deadline deletes the key instead.
  bool leaves_no_time(Deadline deadline) const {
    return deadline <= Deadline::at(now_) && mode_ == ExpiryMode::Delete;
  }

  // Keys are stamped with the second of their last use, modulo 194 days.
  void set_touching(bool touching) { touching_ = touching; }
  void stamp(Entry& entry) const { entry.set_stamp(stamp_); }
  void touch(Entry& entry) const {
    if (touching_) stamp(entry);
  }
  std::chrono::seconds idle_time(const Entry& entry) const {
    return std::chrono::seconds((stamp_ - entry.stamp()) & Entry::kStampMask);
  }

  // Not from within a report.
  void set_listening(ChangeListener& listener, bool listens) {
    std::erase(listeners_, &listener);
    if (listens) listeners_.push_back(&listener);
  }

  bool has_listeners() const { return !listeners_.empty(); }

  bool is_expiry_observed() const {
    return std::ranges::any_of(listeners_, &ChangeListener::awaits_expiry);
  }

  // Names a field of the hash whose change is reported next. Listeners may look at them meanwhile.
  void note_field(std::string_view name) {
    if (has_listeners()) noted_fields_.push_back(name);
  }
  std::span<const std::string_view> noted_fields() const { return noted_fields_; }

  // Counts the uses of boxed values, which are the only ones large enough to make a command slow.
  uint64_t boxes_met() const { return boxes_met_; }
  void meet_box() { ++boxes_met_; }

  // Counts the changes that commands have made. Expiry is not among them.
  uint64_t change_count() const { return change_count_; }

  void report_change(size_t database, std::string_view key, Event event) {
    ++change_count_;
    if (!has_listeners()) return;
    report_consequence(database, key, event);
    noted_fields_.clear();
  }

  void report_remark(size_t database, std::string_view key, Event event) {
    for (ChangeListener* listener : listeners_) listener->on_remark(database, key, event);
  }

  // A change that follows from an expiry, and is no command's doing.
  void report_consequence(size_t database, std::string_view key, Event event) {
    for (ChangeListener* listener : listeners_) listener->on_change(database, key, event);
  }

  void report_replacement(size_t database) {
    ++change_count_;
    for (ChangeListener* listener : listeners_) listener->on_replacement(database);
  }

  void report_expiry(size_t database, const Entry& entry, Reclaimer reclaimer) {
    ++stats.reclaimed[static_cast<size_t>(reclaimer)];
    stats.lateness_milliseconds.record((now_ - entry.deadline().time()).count());
    for (ChangeListener* listener : listeners_) listener->on_expiry(database, entry.key());
  }

  void report_member_expiry(size_t database, std::string_view key,
                            std::span<const std::string> members, Reclaimer reclaimer) {
    stats.members_reclaimed[static_cast<size_t>(reclaimer)] += members.size();
    for (ChangeListener* listener : listeners_) listener->on_member_expiry(database, key, members);
  }

  KeyspaceStats stats;

 private:
  WallTime now_;
  uint32_t stamp_ = 0;
  bool touching_ = true;
  ExpiryMode mode_ = ExpiryMode::Delete;
  uint64_t boxes_met_ = 0;
  uint64_t change_count_ = 0;
  std::vector<ChangeListener*> listeners_;
  std::vector<std::string_view> noted_fields_;
};

}  // namespace mayfly
