// Writing and syncing. The life of the files is in append_log_rewrite.cpp.
#include "server/persistence/append_log.hpp"

#include <cstring>

#include <spdlog/spdlog.h>

#include "protocol/words.hpp"

namespace mayfly {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSyncPeriod = 1s;

// How soon to look again at a helper, a child or a full disk.
constexpr Duration kPollPeriod = 10ms;

}  // namespace

void AppendLog::consume(std::string_view bytes) {
  if (current_) current_->file.append(bytes);
  if (next_) next_->file.append(bytes);
}

size_t AppendLog::backlog_bytes() const {
  return (current_ ? current_->file.backlog_bytes() : 0) +
         (next_ ? next_->file.backlog_bytes() : 0);
}

// Also between two logs, since a write that is not recorded has no position at which to be held.
void AppendLog::follow_effects() {
  const bool wants = has_counted() || next_;
  if (std::exchange(is_consuming_, wants) != wants) parts_.effects.set_consuming(*this, wants);
}

void AppendLog::commit() {
  if (current_) commit_current();
  is_hurried_ = false;
  if (!next_) return;
  try {
    next_->file.write();
    sync_as_due(next_->file);
  } catch (const DiskError& error) {
    fail_rewrite(error);
  }
}

// A failed write can be tried again. After a failed sync the kernel may have dropped the pages and
// will report success the next time, so only a new file can be trusted.
void AppendLog::commit_current() {
  LogFile& file = current_->file;
  std::string failure;
  bool is_lost = false;
  try {
    file.write();
  } catch (const DiskError& error) {
    failure = std::strerror(error.error_number());
  }
  try {
    sync_as_due(file);
  } catch (const DiskError& error) {
    failure = std::strerror(error.error_number());
    is_lost = true;
  }

  const uint64_t secured = syncs_always() ? file.synced() : file.written();
  failure.empty() ? release_replies() : hold_replies_past(secured);
  set_failure(std::move(failure));
  if (is_lost) current_.reset();
}

// The first hold stays until the log has everything, since a new file may not count yet.
void AppendLog::hold_replies_past(uint64_t position) {
  if (!std::exchange(holds_replies_, true)) parts_.clients.hold_replies_past(position);
}

void AppendLog::release_replies() {
  holds_replies_ = false;
  parts_.clients.hold_replies_past(UINT64_MAX);
}

void AppendLog::sync_as_due(LogFile& file) const {
  if (syncs_always()) {
    if (file.is_sync_due()) file.sync(true, {});
    return;
  }
  if (file.poll_sync()) return;
  const std::optional<SteadyTime> due = next_sync(file);
  if (const SteadyTime now = due ? parts_.clock.steady() : SteadyTime(); due && now >= *due) {
    file.sync(false, now);
  }
}

std::optional<SteadyTime> AppendLog::next_sync(const LogFile& file) const {
  if (!file.is_sync_due()) return std::nullopt;
  if (!file.is_directory_durable() || is_hurried_) return SteadyTime();
  if (parts_.settings.appendfsync == SyncPolicy::Never) return std::nullopt;
  return file.last_sync_start() + kSyncPeriod;
}

void AppendLog::set_failure(std::string cause) {
  if (cause == failure_) return;
  if (cause.empty()) {
    spdlog::warn("Writes are accepted again");
  } else {
    spdlog::error("The log in {} cannot be written: {}. Writes are refused until it can",
                  quote(paths_.log_directory()), cause);
  }
  failure_ = std::move(cause);
  parts_.admission.bar_writes(
      Admission::Bar::LogFailed,
      is_failing() ? "MISCONF Errors writing to the AOF file: " + failure_ : "");
}

std::optional<SteadyTime> AppendLog::next_alarm() const {
  if (next_ || is_failing() || (current_ && current_->file.is_syncing())) {
    return parts_.clock.steady() + kPollPeriod;
  }
  return current_ ? next_sync(current_->file) : std::nullopt;
}

bool AppendLog::flush() {
  parts_.effects.distribute();
  if (!current_) return false;
  try {
    current_->file.write();
  } catch (const DiskError& error) {
    spdlog::error("{}", error.what());
    return false;
  }
  try {
    current_->file.sync(true, parts_.clock.steady());
  } catch (const DiskError& error) {
    set_failure(std::strerror(error.error_number()));
    current_.reset();
  }
  return current_.has_value();
}

// Without a current file the data is ahead of all that the log has, until the rewrite is adopted.
std::optional<LogPosition> AppendLog::position() const {
  if (current_) {
    return {{history_.identity, current_->manifest.increments.back().number,
             current_->file.whole_size()}};
  }
  if (has_counted()) {
    return {{history_.identity, history_.increments.back().number, LogPosition::kLeftBehind}};
  }
  if (!next_) return std::nullopt;
  return {{history_.identity, next_->manifest.increments.back().number, 0}};
}

// If this fails, the log finds out by itself.
void AppendLog::make_durable() const {
  if (!current_) return;
  Disk& disk = parts_.host.disk();
  try {
    disk.open(paths_.in_log(current_->manifest.increments.back().name))->sync();
    disk.sync_directory(paths_.log_directory());
  } catch (const DiskError&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace mayfly
