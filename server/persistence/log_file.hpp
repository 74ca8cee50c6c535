#pragma once

#include <memory>
#include <string>

#include "expire/clock.hpp"
#include "protocol/output_buffer.hpp"
#include "server/disk.hpp"
#include "server/host.hpp"

namespace mayfly {

// The increment that the log is appending to. Its positions are those of the effects stream, which
// it joins at `position`. Whatever fails throws DiskError.
class LogFile {
 public:
  LogFile(Host& host, std::unique_ptr<File> file, std::string directory, uint64_t position)
      : host_(host),
        file_(std::move(file)),
        directory_(std::move(directory)),
        size_(file_->size()),
        whole_size_(size_),
        written_(position),
        synced_(position) {}

  void append(std::string_view bytes) { unwritten_.append(bytes); }
  size_t backlog_bytes() const { return unwritten_.capacity(); }

  // After a failure the file may end within a command, and the next call goes on from there.
  void write();

  // Takes back what has been written past a position. Nothing may be written afterwards.
  void retract_to(uint64_t position) { file_->truncate(size_ - (written_ - position)); }

  uint64_t size() const { return size_; }
  uint64_t whole_size() const { return whole_size_; }  // After the last write() that succeeded.
  uint64_t written() const { return written_; }
  uint64_t synced() const { return synced_; }

  // The manifest that names this file may not be durable, so the next sync covers its folder too.
  void doubt_directory() { is_directory_due_ = true; }
  bool is_directory_durable() const { return !is_directory_due_ && !syncs_directory_; }

  // On a helper thread, unless it `waits`. A sync that is due has something to do.
  bool is_sync_due() const { return synced_ < written_ || is_directory_due_; }
  void sync(bool waits, SteadyTime now);
  SteadyTime last_sync_start() const { return last_sync_start_; }

  // Takes note of the helper's result, if it has one, and says whether it is still at work.
  bool poll_sync();
  bool is_syncing() const { return sync_ != nullptr; }

 private:
  void finish_sync();

  Host& host_;
  std::shared_ptr<File> file_;  // With the helper.
  std::string directory_;
  OutputBuffer unwritten_;
  uint64_t size_;
  uint64_t whole_size_;
  uint64_t written_;
  uint64_t synced_;
  bool is_directory_due_ = false;

  std::unique_ptr<Job> sync_;
  uint64_t syncing_ = 0;
  bool syncs_directory_ = false;
  SteadyTime last_sync_start_;
};

}  // namespace mayfly
