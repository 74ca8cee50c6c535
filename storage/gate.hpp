#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "expire/deadline.hpp"
#include "expire/histogram.hpp"
#include "storage/change.hpp"
#include "storage/entry.hpp"
#include "storage/policies.hpp"
#include "storage/stamps.hpp"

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
  uint64_t evictions = 0;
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
    stamps.set_time(now);
  }

  ExpiryMode mode() const { return mode_; }

  // Dead keys are hidden while any of these wants them to be.
  enum class Hider { Pause, Primary };
  void set_hiding(Hider hider, bool hides) {
    hiders_[static_cast<size_t>(hider)] = hides;
    choose_mode();
  }

  // While one exists the mode is Ignore, whoever hides.
  class IgnoringDeadlines {
   public:
    explicit IgnoringDeadlines(Gate& gate) : gate_(gate) { adjust(+1); }
    IgnoringDeadlines(const IgnoringDeadlines&) = delete;
    IgnoringDeadlines& operator=(const IgnoringDeadlines&) = delete;
    ~IgnoringDeadlines() { adjust(-1); }

   private:
    void adjust(int change) {
      gate_.ignorers_ += change;
      gate_.choose_mode();
    }

    Gate& gate_;
  };

  bool is_dead(Deadline deadline) const {
    return deadline.has_passed(now_) && mode_ != ExpiryMode::Ignore;
  }

  // Whether a command that sets this deadline deletes the key instead.
  bool leaves_no_time(Deadline deadline) const {
    return deadline <= Deadline::at(now_) && mode_ == ExpiryMode::Delete;
  }

  // Numbers each run of a handler, so that a listener can tell which changes belong together.
  void begin_command(bool touches_keys) {
    ++command_number_;
    stamps.set_touching(touches_keys);
  }
  uint64_t command_number() const { return command_number_; }

  // Either may be null. They act only while dead keys are deleted, so never on a replay.
  void set_policies(LifetimePolicy* lifetimes, ExpiryPolicy* expiry) {
    given_ = {lifetimes, expiry};
    choose_mode();
  }
  LifetimePolicy* lifetime_policy() const { return acting_.lifetimes; }
  ExpiryPolicy* expiry_policy() const { return acting_.expiry; }

  // Not from within a report.
  void set_listening(ChangeListener& listener, bool listens) {
    std::erase(listeners_, &listener);
    if (listens) listeners_.push_back(&listener);
  }

  bool has_listeners() const { return !listeners_.empty(); }

  bool is_expiry_observed() const {
    return acting_.expiry != nullptr ||
           std::ranges::any_of(listeners_, &ChangeListener::awaits_expiry);
  }

  // Names a member of the collection whose change is reported next. Listeners may look at them
  // meanwhile.
  void note_field(std::string_view name) {
    if (has_listeners()) noted_fields_.push_back(name);
  }
  std::span<const std::string_view> noted_fields() const { return noted_fields_; }

  // Counts the uses of boxed values, which are the only ones large enough to make a command slow.
  uint64_t boxes_met() const { return boxes_met_; }
  void meet_box() { ++boxes_met_; }

  // Counts the changes that commands have made. Expiry and eviction are not among them.
  uint64_t change_count() const { return change_count_; }

  void report_change(size_t database, std::string_view key, Event event) {
    ++change_count_;
    if (!has_listeners()) return;
    report_consequence(database, key, event);
    noted_fields_.clear();
  }

  // A change to what is saved beside the keys.
  void count_change() { ++change_count_; }

  // Counts those too that a snapshot should keep although no command has made them.
  uint64_t amendment_count() const { return change_count_ + quiet_changes_; }
  void count_quiet_change() { ++quiet_changes_; }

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

  void report_swap(size_t first_database, size_t second_database) {
    ++change_count_;
    for (ChangeListener* listener : listeners_) listener->on_swap(first_database, second_database);
  }

  void report_expiry(size_t database, const Entry& entry, Reclaimer reclaimer) {
    ++stats.reclaimed[static_cast<size_t>(reclaimer)];
    stats.lateness_milliseconds.record((now_ - entry.deadline().time()).count());
    for (ChangeListener* listener : listeners_) listener->on_expiry(database, entry.key());
  }

  void report_eviction(size_t database, std::string_view key) {
    ++stats.evictions;
    for (ChangeListener* listener : listeners_) listener->on_eviction(database, key);
  }

  void report_member_expiry(size_t database, std::string_view key, ValueType type,
                            std::span<const std::string> members, Reclaimer reclaimer) {
    stats.members_reclaimed[static_cast<size_t>(reclaimer)] += members.size();
    for (ChangeListener* listener : listeners_)
      listener->on_member_expiry(database, key, type, members);
  }

  Stamps stamps;
  KeyspaceStats stats;

 private:
  struct Policies {
    LifetimePolicy* lifetimes = nullptr;
    ExpiryPolicy* expiry = nullptr;
  };

  void choose_mode() {
    mode_ = ignorers_ > 0   ? ExpiryMode::Ignore
            : hiders_.any() ? ExpiryMode::Hide
                            : ExpiryMode::Delete;
    acting_ = mode_ == ExpiryMode::Delete ? given_ : Policies{};
  }

  WallTime now_;
  std::bitset<2> hiders_;
  int ignorers_ = 0;
  ExpiryMode mode_ = ExpiryMode::Delete;
  Policies acting_;
  Policies given_;
  uint64_t command_number_ = 0;
  uint64_t boxes_met_ = 0;
  uint64_t change_count_ = 0;
  uint64_t quiet_changes_ = 0;
  std::vector<ChangeListener*> listeners_;
  std::vector<std::string_view> noted_fields_;
};

}  // namespace mayfly
