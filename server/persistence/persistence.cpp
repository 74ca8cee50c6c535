#include "server/persistence/persistence.hpp"

#include <cerrno>

#include <spdlog/spdlog.h>

#include "conf/config_error.hpp"
#include "conf/directive.hpp"
#include "protocol/words.hpp"
#include "server/persistence/loader.hpp"

namespace mayfly {
namespace {

std::string describe(const TornEnd& torn) {
  return fmt::format(
      "The last {} bytes of {}, from offset {}, are an unfinished command or transaction",
      torn.size - torn.whole_size, quote(torn.path), torn.whole_size);
}

}  // namespace

Persistence::Persistence(const Parts& parts)
    : log({parts.settings, parts.clock, parts.host, parts.effects, parts.clients, parts.admission,
           parts.snapshots, parts.identifiers}),
      saver({parts.settings, parts.clock, parts.host, parts.keyspace, parts.admission,
             parts.snapshots, log}),
      migrator(parts.host, parts.clock),
      parts_(parts) {}

Loader Persistence::loader() {
  return {parts_.settings, parts_.host.disk(), log.directory(), parts_.snapshots,
          parts_.dispatcher};
}

void Persistence::claim_files() {
  try {
    if (!parts_.settings.save.empty()) saver.claim();
    if (parts_.settings.appendonly) log.directory().claim();
  } catch (const DiskError& error) {
    throw DiskError(
        fmt::format("{}. Give this server a `dir` of its own that it can write, or start it with "
                    "--save \"\" and without `appendonly yes` to keep no data on disk",
                    error.what()),
        error.error_number());
  }
}

void Persistence::start() {
  const SteadyTime began = parts_.clock.steady();
  const bool keeps_log = parts_.settings.appendonly;
  claim_files();
  Loader::Outcome loaded = loader().load();
  const std::chrono::duration<double> taken = parts_.clock.steady() - began;
  spdlog::info("{}: {}, in {:.3f} s", loaded.account, describe_data(), taken.count());

  Disk& disk = parts_.host.disk();
  if (const auto& torn = loaded.torn_end) {
    spdlog::warn("{}, and are cut off", describe(*torn));
    const std::unique_ptr<File> file = disk.open_to_append(torn->path);
    file->truncate(torn->whole_size);
    file->sync();
  }
  if (loaded.manifest) {
    log.resume(std::move(*loaded.manifest));
  } else if (keeps_log) {
    log.begin();
  }
  if (loaded.was_log && !loaded.manifest) {
    const std::string kept = paths_.in_log(paths_.log_name());
    disk.rename(paths_.single_file_log(), kept);
    spdlog::info("The old log is no longer needed, and has been moved to {}", quote(kept));
  }
  saver.mark_clean();
  spdlog::info("{}", describe_storage());
}

std::string Persistence::check() {
  std::string report;
  Loader files = loader();
  if (files.has_snapshot()) {
    files.load_snapshot();
    report += fmt::format("{} is sound: {}.\n", quote(paths_.snapshot()), describe_data());
    if (!parts_.settings.appendonly) return report;
    parts_.keyspace.flush_all();
    parts_.scripts.flush_libraries();
    parts_.keyspace.arena().trash.release_all();
  }
  const Loader::Outcome loaded = files.load();
  if (loaded.torn_end) report += describe(*loaded.torn_end) + ", which a start would cut off.\n";
  return report + fmt::format("{}: {}.\n", loaded.account, describe_data());
}

void Persistence::reload() {
  saver.cancel();
  if (!saver.save()) throw DiskError("the snapshot could not be saved", EIO);
  loader().load_snapshot();
  saver.mark_clean();
}

std::string Persistence::describe_data() const {
  size_t keys = 0;
  for (const Database& database : parts_.keyspace.databases()) keys += database.table().size();
  return fmt::format("{} key{}", keys, keys == 1 ? "" : "s");
}

std::string Persistence::describe_storage() const {
  const Settings& settings = parts_.settings;
  const auto shown = [&](std::string_view name) {
    const Directive& directive = *find_directive(name);
    return fmt::format("{} {}", name, directive.show(settings, directive.syntax));
  };
  const std::string logging = fmt::format("every write in the log {} ({})",
                                          quote(paths_.log_directory()), shown("appendfsync"));
  const std::string saving =
      fmt::format("snapshots in {} ({})", quote(paths_.snapshot()), shown("save"));
  if (settings.save.empty()) {
    return settings.appendonly ? "Storing " + logging
                               : "Storing nothing: the data is in memory only";
  }
  if (settings.appendonly) return fmt::format("Storing {}, and {}", logging, saving);
  return fmt::format("Storing only {}: a crash loses the writes since the last", saving);
}

// A restart would look for the log in the new place, and not find it.
void Persistence::apply_settings(const Settings& previous) {
  const Settings& settings = parts_.settings;
  if (settings.dir != log_home_ && log.position()) {
    throw ConfigError("dir can't change while appendonly is on");
  }
  log_home_ = settings.dir;
  try {
    if (settings.appendonly && !previous.appendonly) log.directory().claim();
  } catch (const DiskError& error) {
    throw ConfigError(error.what());
  }
}

void Persistence::maintain() {
  log.maintain();
  saver.maintain();
  migrator.maintain();
}

std::optional<SteadyTime> Persistence::next_alarm() const {
  return earlier_of(log.next_alarm(), saver.next_alarm());
}

}  // namespace mayfly
