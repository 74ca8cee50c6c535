#include "server/persistence/saver.hpp"

#include <spdlog/spdlog.h>

#include "protocol/words.hpp"

namespace mayfly {
namespace {

constexpr Duration kChildPollPeriod = std::chrono::milliseconds(10);

constexpr std::string_view kRefusal =
    "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to "
    "disk. Commands that may modify the data set are disabled, because this instance is configured "
    "to report errors during writes if RDB snapshotting fails (stop-writes-on-bgsave-error "
    "option). Please check the Redis logs for details about the RDB error.";

}  // namespace

void Saver::claim() {
  if (locked_path_ == paths_.snapshot()) return;
  Disk& disk = parts_.host.disk();
  lock_ = lock_for_writing(disk, paths_.snapshot_lock(), paths_.snapshot());
  locked_path_ = paths_.snapshot();
  disk.create(paths_.snapshot_draft());
  disk.remove(paths_.snapshot_draft());
}

void Saver::mark_clean() {
  saved_changes_ = parts_.keyspace.gate().amendment_count();
  saved_flushes_ = parts_.keyspace.full_flushes();
  saved_at_ = parts_.clock.steady();
  last_save_time_ = parts_.clock.wall();
}

void Saver::begin() {
  saves_.begin(parts_.clock.steady());
  is_scheduled_ = false;
  changes_being_saved_ = parts_.keyspace.gate().amendment_count();
  saved_flushes_ = parts_.keyspace.full_flushes();
  claim();
  draft_path_ = paths_.snapshot_draft();
  publish_ = [&disk = parts_.host.disk(), draft = draft_path_, path = paths_.snapshot(),
              directory = paths_.directory()] {
    disk.rename(draft, path);
    disk.sync_directory(directory);
  };
}

void Saver::write_draft() const {
  rdb::Notes notes;
  if (const auto position = parts_.log.position())
    notes.emplace(kLogPositionNote, position->text());
  parts_.snapshots.write_file(draft_path_, std::move(notes));
  parts_.log.make_durable();
}

bool Saver::save() {
  try {
    begin();
    write_draft();
    publish_();
  } catch (const DiskError& error) {
    fail(error);
    return false;
  }
  succeed();
  return true;
}

bool Saver::save_in_background() {
  try {
    begin();
  } catch (const DiskError& error) {
    fail(error);
    return false;
  }
  child_ = parts_.snapshots.start_child([this] { write_draft(); });
  spdlog::info("Saving in the background");
  return true;
}

// Renaming over a large file has to free it, which takes long.
void Saver::advance_job() {
  try {
    job().finish();
  } catch (const DiskError& error) {
    return fail(error);
  }
  if (renamer_) return succeed();
  renamer_ = parts_.host.start_thread(publish_);
}

void Saver::cancel() {
  if (renamer_) advance_job();
  if (is_saving()) fail({"it was cancelled", ECANCELED});
}

void Saver::end_jobs() {
  renamer_.reset();
  child_.reset();
}

void Saver::succeed() {
  end_jobs();
  draft_path_.clear();
  saved_changes_ = changes_being_saved_;
  saved_at_ = parts_.clock.steady();
  last_save_time_ = parts_.clock.wall();
  saves_.end(saved_at_, true);
  bar_writes_as_due();
  spdlog::info("Saved {}", quote(locked_path_));
}

void Saver::fail(const DiskError& error) {
  end_jobs();
  spdlog::warn("The snapshot has not been saved: {}", error.what());
  saves_.end(parts_.clock.steady(), false);
  bar_writes_as_due();
  try {
    if (!draft_path_.empty()) parts_.host.disk().remove(std::exchange(draft_path_, ""));
  } catch (const DiskError& second_error) {
    spdlog::warn("Its draft is left behind: {}", second_error.what());
  }
}

void Saver::bar_writes_as_due() {
  const bool bars = saves_.failures_in_a_row > 0 && !parts_.settings.save.empty() &&
                    parts_.settings.stop_writes_on_bgsave_error;
  parts_.admission.bar_writes(Admission::Bar::SaveFailed, bars ? kRefusal : "");
}

// After FLUSHALL the old keys must not come back. After a failure no write may come to prompt it.
bool Saver::is_due() const {
  if (is_scheduled_) return true;
  if (parts_.settings.save.empty()) return false;
  const SteadyTime now = parts_.clock.steady();
  if (saves_.failures_in_a_row > 0) return now >= saves_.retry_at();
  const auto age = std::chrono::floor<std::chrono::seconds>(now - saved_at_);
  return has_unsaved_flush() ||
         std::ranges::any_of(parts_.settings.save, [&](const SavePoint& point) {
           return age >= point.age && unsaved_changes() >= point.changes;
         });
}

void Saver::secure_flush() {
  if (!has_unsaved_flush() || parts_.settings.save.empty() || parts_.log.position()) return;
  cancel();
  save();
}

void Saver::maintain() {
  secure_flush();
  if (saves_.failures_in_a_row > 0) bar_writes_as_due();
  if (is_saving()) {
    if (job().is_done()) advance_job();
  } else if (!parts_.snapshots.has_child() && is_due()) {
    save_in_background();
  }
}

std::optional<SteadyTime> Saver::next_alarm() const {
  return is_saving() ? std::optional(parts_.clock.steady() + kChildPollPeriod) : std::nullopt;
}

}  // namespace mayfly
