// Keeps the snapshot file: SAVE, BGSAVE and the save points.
//
// A draft is written and made durable, and only then renamed, so no failure harms the last good
// file. The log is made durable first, so that not even a power cut leaves the snapshot ahead of
// it.
#pragma once

#include "server/persistence/append_log.hpp"

namespace mayfly {

// The note in which a snapshot records its LogPosition.
inline constexpr std::string_view kLogPositionNote = "mayfly-log";

class Saver {
 public:
  struct Parts {
    const Settings& settings;
    const Clock& clock;
    Host& host;
    Keyspace& keyspace;
    Admission& admission;
    Snapshots& snapshots;
    const AppendLog& log;
  };

  explicit Saver(const Parts& parts) : parts_(parts) { mark_clean(); }

  // Keeps other servers from writing the file, and checks that this one can. Throws DiskError.
  void claim();

  // What is in memory now counts as saved.
  void mark_clean();

  // Both log a failure and return false. Neither may be called during a background save, nor the
  // second while there is any other child.
  bool save();
  bool save_in_background();

  void schedule() { is_scheduled_ = true; }
  void cancel();

  // Without the log, only a save keeps a restart from undoing FLUSHALL, so that does not wait.
  void secure_flush();

  // Once a turn, outside any command.
  void maintain();
  std::optional<SteadyTime> next_alarm() const;

  bool is_saving() const { return child_ != nullptr; }
  uint64_t unsaved_changes() const {
    return parts_.keyspace.gate().amendment_count() - saved_changes_;
  }
  WallTime last_save_time() const { return last_save_time_; }
  const Attempts& saves() const { return saves_; }

 private:
  bool has_unsaved_flush() const { return saved_flushes_ != parts_.keyspace.full_flushes(); }
  bool is_due() const;
  void begin();
  void write_draft() const;
  Job& job() const { return renamer_ ? *renamer_ : *child_; }
  void advance_job();
  void end_jobs();
  void succeed();
  void fail(const DiskError& error);
  void bar_writes_as_due();

  Parts parts_;
  DataPaths paths_{parts_.settings};
  std::unique_ptr<File> lock_;
  std::string locked_path_;

  // The child keeps its turn until its draft is renamed, so no log begins beside a passing file.
  std::unique_ptr<Job> child_;
  std::unique_ptr<Job> renamer_;
  std::string draft_path_;
  std::function<void()> publish_;  // It keeps its paths, whatever happens to `dir`.

  Attempts saves_;
  uint64_t changes_being_saved_ = 0;
  uint64_t saved_changes_ = 0;
  uint64_t saved_flushes_ = 0;
  SteadyTime saved_at_;
  WallTime last_save_time_;
  bool is_scheduled_ = false;
};

}  // namespace mayfly
