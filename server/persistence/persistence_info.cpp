#include "server/persistence/persistence_info.hpp"

namespace mayfly {
namespace {

using namespace std::chrono_literals;

std::string_view status(bool has_failed) {
  return has_failed ? "err" : "ok";
}

int64_t last_seconds(const Attempts& attempts) {
  return attempts.last_duration ? *attempts.last_duration / 1s : -1;
}

int64_t current_seconds(const Attempts& attempts, const Clock& clock) {
  return attempts.started_at ? (clock.steady() - *attempts.started_at) / 1s : -1;
}

void describe_saver(const Saver& saver, const Clock& clock, InfoText& info) {
  const Attempts& saves = saver.saves();
  info.add("rdb_changes_since_last_save", saver.unsaved_changes());
  info.add("rdb_bgsave_in_progress", int{saver.is_saving()});
  info.add("rdb_last_save_time", saver.last_save_time().time_since_epoch() / 1s);
  info.add("rdb_last_bgsave_status", status(saves.failures_in_a_row > 0));
  info.add("rdb_last_bgsave_time_sec", last_seconds(saves));
  info.add("rdb_current_bgsave_time_sec", current_seconds(saves, clock));
  info.add("rdb_saves", saves.successes);
  info.add("rdb_saves_consecutive_failures", saves.failures_in_a_row);
}

// Scripts that turn the log on wait until no rewrite is running or scheduled.
void describe_log(const AppendLog& log, bool is_on, const Clock& clock, InfoText& info) {
  const Attempts& rewrites = log.rewrites();
  info.add("aof_enabled", int{is_on});
  info.add("aof_rewrite_in_progress", int{log.is_rewriting()});
  info.add("aof_rewrite_scheduled", int{log.is_rewrite_requested() || (is_on && !log.position())});
  info.add("aof_last_rewrite_time_sec", last_seconds(rewrites));
  info.add("aof_current_rewrite_time_sec", current_seconds(rewrites, clock));
  info.add("aof_last_bgrewrite_status", status(rewrites.failures_in_a_row > 0));
  info.add("aof_rewrites", rewrites.successes);
  info.add("aof_rewrites_consecutive_failures", rewrites.failures_in_a_row);
  info.add("aof_last_write_status", status(log.is_failing()));
  if (!is_on) return;
  info.add("aof_current_size", log.size());
  info.add("aof_base_size", log.size_after_rewrite());
}

void describe_loading(const Snapshots::Progress& loading, const Clock& clock, InfoText& info) {
  const double share =
      static_cast<double>(loading.loaded_bytes) / static_cast<double>(loading.total_bytes);
  const std::chrono::duration<double> taken = clock.wall() - loading.started_at;
  info.add("loading_start_time", loading.started_at.time_since_epoch() / 1s);
  info.add("loading_total_bytes", loading.total_bytes);
  info.add("loading_loaded_bytes", loading.loaded_bytes);
  info.add("loading_loaded_perc", 100 * share);
  info.add("loading_eta_seconds", static_cast<int64_t>(taken.count() * (1 - share) / share));
}

}  // namespace

void describe_persistence(const Persistence& persistence, const Snapshots& snapshots,
                          const Settings& settings, const Clock& clock, InfoText& info) {
  info.add("loading", int{snapshots.loading().has_value()});
  info.add("async_loading", 0);
  describe_saver(persistence.saver, clock, info);
  describe_log(persistence.log, settings.appendonly, clock, info);
  if (snapshots.loading()) describe_loading(*snapshots.loading(), clock, info);
}

}  // namespace mayfly
