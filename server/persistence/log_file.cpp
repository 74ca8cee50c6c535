#include "server/persistence/log_file.hpp"

#include <array>
#include <utility>

namespace mayfly {

void LogFile::write() {
  std::array<std::string_view, 64> room;
  while (!unwritten_.empty()) {
    const size_t count = file_->write(unwritten_.peek(room));
    unwritten_.consume(count);
    size_ += count;
    written_ += count;
  }
  whole_size_ = size_;
}

void LogFile::sync(bool waits, SteadyTime now) {
  if (is_syncing()) finish_sync();
  last_sync_start_ = now;
  syncing_ = written_;
  syncs_directory_ = std::exchange(is_directory_due_, false);
  const auto work = [file = file_, &disk = host_.disk(),
                     directory = syncs_directory_ ? directory_ : ""] {
    file->sync();
    if (!directory.empty()) disk.sync_directory(directory);
  };
  if (waits) {
    work();
    finish_sync();
  } else {
    sync_ = host_.start_thread(work);
  }
}

bool LogFile::poll_sync() {
  if (is_syncing() && sync_->is_done()) finish_sync();
  return is_syncing();
}

void LogFile::finish_sync() {
  if (is_syncing()) std::exchange(sync_, nullptr)->finish();
  synced_ = syncing_;
  syncs_directory_ = false;
}

}  // namespace mayfly
