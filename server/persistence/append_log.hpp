// The append-only log: the effects stream on disk.
//
// Each turn's effects are written in one call before its replies leave. A client whose write the
// log does not have yet, as `appendfsync` defines having, gets no replies until it does.
//
// A rewrite forks a child to write a new base, and from then on appends to a new increment as well
// as the old. Both logs are whole all along, so the new one can be adopted or abandoned at any
// moment. Turning the log on and recovering from a failed sync are rewrites without an old log.
#pragma once

#include <optional>

#include "server/identifiers.hpp"
#include "server/persistence/attempts.hpp"
#include "server/persistence/log_directory.hpp"
#include "server/persistence/log_file.hpp"
#include "server/persistence/snapshots.hpp"

namespace mayfly {

class AppendLog final : private EffectsConsumer {
 public:
  struct Parts {
    const Settings& settings;
    const Clock& clock;
    Host& host;
    Effects& effects;
    Clients& clients;
    Admission& admission;
    Snapshots& snapshots;
    Identifiers& identifiers;
  };

  explicit AppendLog(const Parts& parts) : parts_(parts) {}

  LogDirectory& directory() { return directory_; }

  // At start, one of these goes on with a log that has been loaded, or begins one with the data
  // that is in memory. They throw DiskError.
  void resume(Manifest manifest);
  void begin();

  // Before replies are sent, also from within a command.
  void commit();

  // Once a turn, outside any command: starts and ends rewrites, and follows `appendonly`.
  void maintain();
  std::optional<SteadyTime> next_alarm() const;

  void request_rewrite() { is_rewrite_requested_ = true; }

  // The data has been replaced, so what follows cannot go on top of what the log has. Clients that
  // write wait for the new one.
  void start_over();

  // Makes all of it durable now, for a shutdown. False if it could not.
  bool finish();

  // Whether the effects stream is durable up to this position. hurry() is for someone who waits.
  bool has_synced(uint64_t position) const {
    return is_durable() && current_->file.synced() >= position;
  }
  void hurry() { is_hurried_ = true; }

  // None unless the log is on. What has been written so far is durable once make_durable() has run,
  // which a child may do.
  std::optional<LogPosition> position() const;
  void make_durable() const;

  bool is_rewriting() const { return next_.has_value(); }
  bool is_rewrite_requested() const { return is_rewrite_requested_; }
  const Attempts& rewrites() const { return rewrites_; }
  bool is_failing() const { return !failure_.empty(); }
  uint64_t size() const { return current_ ? current_->sealed_bytes + current_->file.size() : 0; }
  uint64_t size_after_rewrite() const { return size_after_rewrite_; }

 private:
  struct Generation {
    Manifest manifest;
    LogFile file;
    uint64_t sealed_bytes = 0;  // In its other files.
  };

  void consume(std::string_view bytes) override;
  size_t backlog_bytes() const override;

  bool syncs_always() const { return parts_.settings.appendfsync == SyncPolicy::Always; }
  bool is_durable() const { return current_ && current_->file.is_directory_durable(); }
  bool has_counted() const { return !history_.increments.empty(); }  // Since it was turned on.
  bool flush();
  void commit_current();
  void hold_replies_past(uint64_t position);
  void release_replies();
  void sync_as_due(LogFile& file) const;
  std::optional<SteadyTime> next_sync(const LogFile& file) const;
  void set_failure(std::string cause);
  void follow_effects();

  bool wants_rewrite() const;
  void give_identity(Manifest& manifest) const;
  void prepare_rewrite();
  void write_base() const;
  void adopt_rewrite();
  void abandon_rewrite();
  void fail_rewrite(const DiskError& error);
  void retract_unfinished_script();
  void stop();

  Parts parts_;
  DataPaths paths_{parts_.settings};
  LogDirectory directory_{parts_.host, paths_};
  std::optional<Generation> current_;  // The one that the manifest names, if it is being kept up.
  std::optional<Generation> next_;
  std::unique_ptr<Job> child_;
  Manifest history_;  // The last one adopted, or else only an identity. Empty while the log is off.
  Attempts rewrites_;
  std::string failure_;
  uint64_t size_after_rewrite_ = 0;
  bool is_rewrite_requested_ = false;
  bool is_hurried_ = false;  // For one turn.
  bool holds_replies_ = false;
  bool has_old_files_ = false;
  bool is_consuming_ = false;
};

}  // namespace mayfly
