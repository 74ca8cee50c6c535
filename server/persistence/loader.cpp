#include "server/persistence/loader.hpp"

#include <fmt/format.h>

#include "protocol/words.hpp"
#include "server/persistence/data_file.hpp"
#include "server/persistence/saver.hpp"

namespace mayfly {

Loader::Outcome Loader::load() {
  if (settings_.appendonly) {
    std::optional<Manifest> manifest = read_manifest();
    if (manifest || disk_.exists(paths_.single_file_log())) return load_log(std::move(manifest));
  }
  Outcome outcome{"There is no data to load"};
  if (has_snapshot()) {
    load_snapshot();
    outcome.account = "Loaded " + quote(paths_.snapshot());
  }
  if (!settings_.appendonly && disk_.exists(paths_.manifest())) {
    outcome.account += fmt::format(". The log in {} was not read, since `appendonly` is off",
                                   quote(paths_.log_directory()));
  }
  return outcome;
}

void Loader::load_snapshot() {
  Snapshots::Loading loading(snapshots_, disk_.open(paths_.snapshot())->size());
  DataFile(disk_, paths_.snapshot(), &loading).load_snapshot(snapshots_);
}

// Files without a manifest are harmless only if they are those of a first rewrite, cut short.
std::optional<Manifest> Loader::read_manifest() const {
  if (!disk_.exists(paths_.manifest())) {
    if (directory_.list_parts().empty() || disk_.exists(paths_.first_manifest_draft())) {
      return std::nullopt;
    }
    throw DataError(fmt::format(
        "{} is missing, though files of the log are there. Put it back, or move {} away",
        quote(paths_.manifest()), quote(paths_.log_directory())));
  }
  DataFile file(disk_, paths_.manifest());
  try {
    return Manifest::parse(file.input().bytes(file.size()));
  } catch (const DataError& error) {
    throw DataError(fmt::format("cannot load {}: {}", quote(file.path()), error.what()));
  }
}

Loader::Outcome Loader::load_log(std::optional<Manifest> manifest) {
  log_path_ = manifest ? paths_.log_directory() : paths_.single_file_log();
  const Manifest known = manifest.value_or(Manifest());
  const auto saved_at = has_snapshot() ? require_same_history(known) : std::nullopt;
  const uint64_t increment = known.increments.empty() ? 0 : known.increments.back().number;
  if (saved_at && saved_at->increment == increment &&
      saved_at->offset == LogPosition::kLeftBehind) {
    load_snapshot();
    return {fmt::format("Loaded {}, which was saved after the log {} had ended",
                        quote(paths_.snapshot()), quote(log_path_))};
  }

  std::vector<std::string> files;
  for (const Manifest::Part& part : known.parts()) files.push_back(paths_.in_log(part.name));
  if (!manifest) files.push_back(log_path_);
  Outcome outcome{"Loaded the log " + quote(log_path_), std::move(manifest),
                  replay_log(files, disk_, snapshots_, dispatcher_), true};

  if (const auto& torn = outcome.torn_end; torn && !settings_.aof_load_truncated) {
    throw DataError(fmt::format(
        "cannot load {}, at offset {}: it ends within a command, and `aof-load-truncated` is off",
        quote(torn->path), torn->whole_size));
  }
  if (saved_at) {
    const uint64_t size =
        outcome.torn_end ? outcome.torn_end->whole_size : disk_.open(files.back())->size();
    if (std::tie(saved_at->increment, saved_at->offset) > std::tie(increment, size)) {
      refuse_to_choose("the snapshot is ahead of the log");
    }
  }
  if (has_snapshot()) {
    outcome.account +=
        known.identity.empty() ? ", which Redis also prefers to " : ", which supersedes ";
    outcome.account += quote(paths_.snapshot());
  }
  return outcome;
}

// Returns the position that the log must have reached, if there is one.
std::optional<LogPosition> Loader::require_same_history(const Manifest& manifest) const {
  if (DataFile(disk_, paths_.snapshot()).fingerprint() == manifest.superseded_snapshot) {
    return std::nullopt;
  }
  rdb::Notes notes = DataFile(disk_, paths_.snapshot()).read_notes();
  const bool is_foreign = !notes.contains("mayfly-ver");
  if (manifest.identity.empty()) {
    if (!is_foreign)
      refuse_to_choose("Mayfly saved the snapshot, and Redis or Valkey wrote the log");
    if (!settings_.is_appendonly_implied) return std::nullopt;
    refuse_to_choose("Redis or Valkey wrote both, and reads the log only under `appendonly yes`");
  }
  if (is_foreign) refuse_to_choose("Mayfly began the log, and Redis or Valkey saved the snapshot");
  std::optional<LogPosition> position = LogPosition::parse(notes[std::string(kLogPositionNote)]);
  if (!position || position->identity != manifest.identity) {
    refuse_to_choose("the snapshot was saved elsewhere, or while this log was off");
  }
  return position;
}

void Loader::refuse_to_choose(std::string_view reason) const {
  throw DataError(
      fmt::format("{0} and {1} may hold different data: {2}. To start from the snapshot, move {1} "
                  "away. To start from the log, move {0} away",
                  quote(paths_.snapshot()), quote(log_path_), reason));
}

}  // namespace mayfly
