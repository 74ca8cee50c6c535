#include "server/persistence/log_directory.hpp"

#include <algorithm>
#include <cerrno>

#include <spdlog/spdlog.h>

#include "protocol/words.hpp"

namespace mayfly {

std::unique_ptr<File> lock_for_writing(Disk& disk, const std::string& lock_path,
                                       const std::string& guarded_path) {
  std::unique_ptr<File> lock = disk.lock(lock_path);
  if (lock != nullptr) return lock;
  throw DiskError(fmt::format("another server is using {}", quote(guarded_path)), EWOULDBLOCK);
}

void LogDirectory::claim() {
  if (lock_ != nullptr) return;
  disk_.make_directory(paths_.log_directory());
  lock_ = lock_for_writing(disk_, paths_.log_lock(), paths_.manifest());
}

std::vector<std::string> LogDirectory::list_parts() const {
  if (!disk_.exists(paths_.log_directory())) return {};
  std::vector<std::string> names = disk_.list(paths_.log_directory());
  std::erase_if(names,
                [&](const auto& name) { return !Manifest::number_in(name, paths_.log_name()); });
  return names;
}

// A number is not used twice even if its files are gone, since their removal may be under way.
Manifest LogDirectory::next_generation() {
  for (const std::string& name : list_parts()) {
    last_number_ = std::max(last_number_, *Manifest::number_in(name, paths_.log_name()));
  }
  return Manifest::of_generation(paths_.log_name(), ++last_number_);
}

void LogDirectory::write_draft(const Manifest& manifest) {
  draft_ =
      disk_.exists(paths_.manifest()) ? paths_.manifest_draft() : paths_.first_manifest_draft();
  disk_.create(draft_)->write_all(manifest.text());
}

void LogDirectory::make_draft_durable() const {
  disk_.open(draft_)->sync();
  disk_.sync_directory(paths_.log_directory());
  disk_.sync_directory(paths_.directory());
}

void LogDirectory::adopt_draft() const {
  disk_.rename(draft_, paths_.manifest());
}

void LogDirectory::remove_parts_of(const Manifest& manifest) const {
  std::vector<std::string> names;
  for (Manifest::Part& part : manifest.parts()) names.push_back(std::move(part.name));
  remove(names);
}

void LogDirectory::remove_parts_besides(const Manifest& manifest) const {
  try {
    std::vector<std::string> names = list_parts();
    for (const Manifest::Part& part : manifest.parts()) std::erase(names, part.name);
    remove(names);
  } catch (const DiskError& error) {
    spdlog::warn("The log's old files stay until its next rewrite: {}", error.what());
  }
}

// Unlinking a large file takes long.
void LogDirectory::remove(const std::vector<std::string>& names) const {
  if (names.empty()) return;
  host_.start_thread([&disk = disk_, directory = paths_.in_log(""), names] {
    for (const std::string& name : names) disk.remove(directory + name);
  });
}

}  // namespace mayfly
