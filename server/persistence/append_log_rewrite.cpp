// How the log's files come and go.
#include <cstring>

#include <spdlog/spdlog.h>

#include "server/persistence/append_log.hpp"
#include "server/persistence/data_file.hpp"

namespace mayfly {

// Redis's log gains an identity, and one without an increment gains that.
void AppendLog::resume(Manifest manifest) {
  Disk& disk = parts_.host.disk();
  has_old_files_ = disk.exists(paths_.manifest_draft());
  const bool lacks_increment = manifest.increments.empty();
  const bool changes = lacks_increment || manifest.identity.empty();
  if (lacks_increment) manifest.increments = directory_.next_generation().increments;
  if (manifest.identity.empty()) give_identity(manifest);

  const std::string path = paths_.in_log(manifest.increments.back().name);
  if (changes) directory_.write_draft(manifest);
  LogFile file(parts_.host, lacks_increment ? disk.create(path) : disk.open_to_append(path),
               paths_.log_directory(), parts_.effects.position());
  if (changes) {
    directory_.make_draft_durable();
    directory_.adopt_draft();
  }
  file.doubt_directory();

  for (const Manifest::Part& part : manifest.parts()) {
    size_after_rewrite_ += disk.open(paths_.in_log(part.name))->size();
  }
  size_after_rewrite_ -= file.size();
  history_ = manifest;
  current_.emplace(Generation{std::move(manifest), std::move(file), size_after_rewrite_});
  follow_effects();
}

void AppendLog::begin() {
  try {
    prepare_rewrite();
    write_base();
    adopt_rewrite();
  } catch (const DiskError&) {
    abandon_rewrite();
    throw;
  }
  current_->file.sync(true, parts_.clock.steady());
}

// The log starts from the data in memory, so any snapshot that is there now is behind it for good.
void AppendLog::give_identity(Manifest& manifest) const {
  manifest.identity = parts_.identifiers.next();
  Disk& disk = parts_.host.disk();
  manifest.superseded_snapshot =
      disk.exists(paths_.snapshot()) ? DataFile(disk, paths_.snapshot()).fingerprint() : "";
}

void AppendLog::maintain() {
  try {
    if (next_ && child_->is_done() && !next_->file.poll_sync()) {
      std::exchange(child_, nullptr)->finish();
      adopt_rewrite();
      rewrites_.end(parts_.clock.steady(), true);
      spdlog::info("The log has been rewritten");
    } else if (!next_ && wants_rewrite() && !parts_.snapshots.has_child()) {
      is_rewrite_requested_ = false;
      rewrites_.begin(parts_.clock.steady());
      prepare_rewrite();
      child_ = parts_.snapshots.start_child([this] { write_base(); });
      spdlog::info("Rewriting the log in the background");
    }
  } catch (const DiskError& error) {
    fail_rewrite(error);
  }

  if (!parts_.settings.appendonly && !history_.identity.empty() && (current_ || !next_)) stop();
  if (has_old_files_ && is_durable() && !next_) {
    has_old_files_ = false;
    directory_.remove_parts_besides(current_->manifest);
  }
}

bool AppendLog::wants_rewrite() const {
  const Settings& settings = parts_.settings;
  if (is_rewrite_requested_) return true;
  if (!settings.appendonly) return false;
  const uint64_t percentage = settings.auto_aof_rewrite_percentage;
  const bool has_grown = percentage > 0 &&
                         size() > static_cast<uint64_t>(settings.auto_aof_rewrite_min_size) &&
                         (size() - size_after_rewrite_) * 100 / percentage >= size_after_rewrite_;
  return (!current_ || has_grown) && parts_.clock.steady() >= rewrites_.retry_at();
}

void AppendLog::prepare_rewrite() {
  directory_.claim();
  if (history_.identity.empty()) give_identity(history_);
  Manifest manifest = directory_.next_generation();
  manifest.identity = history_.identity;
  manifest.superseded_snapshot = history_.superseded_snapshot;
  directory_.write_draft(manifest);

  parts_.effects.cut();
  LogFile file(parts_.host, parts_.host.disk().create(paths_.in_log(manifest.increments[0].name)),
               paths_.log_directory(), parts_.effects.position());
  next_.emplace(Generation{std::move(manifest), std::move(file)});
  follow_effects();
}

void AppendLog::write_base() const {
  parts_.snapshots.write_file(paths_.in_log(next_->manifest.base->name), {{"aof-base", "1"}});
  directory_.make_draft_durable();
}

// The new increment must have all that the old one has, and as safely, before it counts. And the
// old one must have this turn's writes, since a power cut brings it back until the folder is
// synced.
void AppendLog::adopt_rewrite() {
  parts_.effects.distribute();
  if (current_) commit_current();
  next_->file.write();
  if (syncs_always()) next_->file.sync(true, {});
  next_->sealed_bytes = parts_.host.disk().open(paths_.in_log(next_->manifest.base->name))->size();
  directory_.adopt_draft();

  history_ = next_->manifest;
  current_.emplace(std::move(*next_));
  next_.reset();
  current_->file.doubt_directory();
  size_after_rewrite_ = size();
  has_old_files_ = true;
}

void AppendLog::abandon_rewrite() {
  child_.reset();
  if (next_) directory_.remove_parts_of(next_->manifest);
  next_.reset();
  rewrites_.started_at.reset();
  follow_effects();
}

void AppendLog::fail_rewrite(const DiskError& error) {
  spdlog::error("The log could not be rewritten: {}", error.what());
  rewrites_.end(parts_.clock.steady(), false);
  abandon_rewrite();
  if (!current_ && parts_.settings.appendonly) set_failure(std::strerror(error.error_number()));
}

// A log that is not there yet, or cannot be written, is given one chance to be made anew.
bool AppendLog::finish() {
  abandon_rewrite();
  if (flush()) {
    retract_unfinished_script();
    return true;
  }
  if (!parts_.settings.appendonly) return true;
  if (parts_.effects.is_in_transaction()) return false;
  try {
    begin();
  } catch (const DiskError& error) {
    spdlog::error("The log could not be rewritten: {}", error.what());
    return false;
  }
  commit();
  return true;
}

// The server ends within it, and a clean shutdown should leave no torn end.
void AppendLog::retract_unfinished_script() {
  if (!parts_.effects.has_unfinished_transaction()) return;
  try {
    current_->file.retract_to(parts_.effects.transaction_start());
  } catch (const DiskError& error) {
    spdlog::warn("The log ends within a script, which the next start cuts off: {}", error.what());
  }
}

void AppendLog::start_over() {
  flush();
  current_.reset();
  abandon_rewrite();
  if (has_counted()) hold_replies_past(parts_.effects.position());
}

// BGREWRITEAOF also ends here, if the log is off.
void AppendLog::stop() {
  flush();
  abandon_rewrite();
  if (has_old_files_ && is_durable()) directory_.remove_parts_besides(current_->manifest);
  has_old_files_ = false;
  current_.reset();
  history_ = {};
  follow_effects();
  directory_.release();
  set_failure("");
  release_replies();
}

}  // namespace mayfly
