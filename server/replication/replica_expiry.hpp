// What becomes of dead keys on a replica.
//
// They are hidden but kept, since an extension may be on its way, and the primary's deletions come
// promptly. There are two exceptions. Keys that clients have written here expire here. And once the
// replica has given up its place in the stream, it frees them all as a primary does.
#pragma once

#include "conf/settings.hpp"
#include "server/rules/rules.hpp"
#include "storage/keyspace.hpp"

namespace mayfly {

class ReplicaExpiry final : private ChangeListener {
 public:
  enum class Duty { AsPrimary, Following, OnItsOwn };

  ReplicaExpiry(const Settings& settings, const Clock& clock, Keyspace& keyspace, Rules& rules)
      : settings_(settings), clock_(clock), keyspace_(keyspace), rules_(rules) {}

  Duty duty() const { return duty_; }
  void set_duty(Duty duty);
  void apply_settings();

  // Once a turn, outside any command. While it has work, the loop must not sleep.
  void maintain();
  bool has_work() const { return is_surveying_; }

  // The deadline of the oldest dead key or field that it holds, as of about a tick ago.
  Deadline oldest_dead() const { return oldest_dead_; }

  // Keys that it has freed by its own decision.
  uint64_t reclaimed() const { return reclaimed_; }

 private:
  void on_change(size_t database, std::string_view key, Event event) override;
  void on_expiry(size_t /*database*/, std::string_view /*key*/) override { ++reclaimed_; }
  void on_remark(size_t database, std::string_view key, Event event) override;
  void on_swap(size_t first, size_t second) override;
  void on_replacement(size_t database) override;

  bool survey_step();
  bool expire_local_step();

  const Settings& settings_;
  const Clock& clock_;
  Keyspace& keyspace_;
  Rules& rules_;
  Duty duty_ = Duty::AsPrimary;
  uint64_t reclaimed_ = 0;

  Keyspace::LocalKeys& local_keys_ = keyspace_.local_keys();

  bool is_surveying_ = false;
  size_t next_index_ = 0;
  Deadline oldest_so_far_;
  Deadline oldest_dead_;
  SteadyTime next_survey_;
};

}  // namespace mayfly
