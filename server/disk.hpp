// The file system, as persistence sees it. Whatever fails throws DiskError. Its methods may be
// called from a helper thread or a child process.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace mayfly {

class DiskError : public std::runtime_error {
 public:
  DiskError(const std::string& message, int error_number)
      : std::runtime_error(message), error_number_(error_number) {}

  int error_number() const { return error_number_; }

 private:
  int error_number_;
};

class File {
 public:
  virtual ~File() = default;

  virtual uint64_t size() const = 0;

  // Both may do less than they are asked, and return how much. Writing is always at the end.
  virtual size_t read(uint64_t offset, std::span<char> room) = 0;
  virtual size_t write(std::span<const std::string_view> pieces) = 0;

  void write_all(std::string_view bytes) {
    while (!bytes.empty()) bytes.remove_prefix(write({&bytes, 1}));
  }

  virtual void truncate(uint64_t size) = 0;

  // A hint that sync() will follow, which then has less to wait for.
  virtual void start_writeback() = 0;

  // After a failure, nothing is known of what has been written since the last success.
  virtual void sync() = 0;
};

// What it creates is private to its owner.
class Disk {
 public:
  virtual ~Disk() = default;

  virtual bool exists(const std::string& path) = 0;

  virtual std::unique_ptr<File> open(const std::string& path) = 0;
  virtual std::unique_ptr<File> open_to_append(const std::string& path) = 0;

  // A new, empty file, in the place of any that has this path.
  virtual std::unique_ptr<File> create(const std::string& path) = 0;

  // Held until the file is closed. Null if someone else holds it.
  virtual std::unique_ptr<File> lock(const std::string& path) = 0;

  virtual void rename(const std::string& from, const std::string& to) = 0;

  // Neither minds if that is so already.
  virtual void remove(const std::string& path) = 0;
  virtual void make_directory(const std::string& path) = 0;

  // Makes the names in it durable.
  virtual void sync_directory(const std::string& path) = 0;
  virtual std::vector<std::string> list(const std::string& directory) = 0;
};

}  // namespace mayfly
