#include "server/process/system_disk.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/format.h>

#include "protocol/words.hpp"

namespace mayfly {
namespace {

[[noreturn]] void fail(std::string_view action, const std::string& path, int error_number = errno) {
  throw DiskError(fmt::format("cannot {} {}: {}", action, quote(path),
                              std::generic_category().message(error_number)),
                  error_number);
}

class SystemFile final : public File {
 public:
  SystemFile(std::string path, int flags)
      : path_(std::move(path)),
        descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    if (descriptor_ < 0) fail((flags & O_CREAT) != 0 ? "create" : "open", path_);
  }
  SystemFile(const SystemFile&) = delete;
  SystemFile& operator=(const SystemFile&) = delete;
  ~SystemFile() override { ::close(descriptor_); }

  uint64_t size() const override {
    struct stat status{};
    check("examine", [&] { return ::fstat(descriptor_, &status); });
    return status.st_size;
  }

  size_t read(uint64_t offset, std::span<char> room) override {
    return check("read", [&] {
      return ::pread(descriptor_, room.data(), room.size(), static_cast<off_t>(offset));
    });
  }

  size_t write(std::span<const std::string_view> pieces) override {
    std::array<iovec, 64> vectors;
    const size_t count = std::min(pieces.size(), vectors.size());
    for (size_t i = 0; i < count; ++i) {
      vectors[i] = {const_cast<char*>(pieces[i].data()), pieces[i].size()};
    }
    return check("write",
                 [&] { return ::writev(descriptor_, vectors.data(), static_cast<int>(count)); });
  }

  void truncate(uint64_t size) override {
    check("truncate", [&] { return ::ftruncate(descriptor_, static_cast<off_t>(size)); });
  }

  void start_writeback() override { ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

  void sync() override {
    check("sync", [&] { return ::fdatasync(descriptor_); });
  }

  // Some network and shared-folder file systems cannot, and say EINVAL.
  void sync_as_directory() const {
    if (::fsync(descriptor_) != 0 && errno != EINVAL) fail("sync", path_);
  }

  bool try_locking() const {
    if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) fail("lock", path_);
    return false;
  }

 private:
  size_t check(std::string_view action, const auto& call) const {
    ssize_t result = 0;
    do result = call();
    while (result < 0 && errno == EINTR);
    if (result < 0) fail(action, path_);
    return result;
  }

  std::string path_;
  int descriptor_;
};

}  // namespace

// A dangling link exists, since it may stand for a volume that is not mounted.
bool SystemDisk::exists(const std::string& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) == 0) return true;
  if (errno != ENOENT && errno != ENOTDIR) fail("examine", path);
  return false;
}

std::unique_ptr<File> SystemDisk::open(const std::string& path) {
  return std::make_unique<SystemFile>(path, O_RDONLY);
}

std::unique_ptr<File> SystemDisk::open_to_append(const std::string& path) {
  return std::make_unique<SystemFile>(path, O_WRONLY | O_APPEND);
}

std::unique_ptr<File> SystemDisk::create(const std::string& path) {
  remove(path);
  return std::make_unique<SystemFile>(path, O_WRONLY | O_APPEND | O_CREAT | O_EXCL);
}

std::unique_ptr<File> SystemDisk::lock(const std::string& path) {
  auto file = std::make_unique<SystemFile>(path, O_RDWR | O_CREAT | O_NOFOLLOW);
  return file->try_locking() ? std::move(file) : nullptr;
}

void SystemDisk::rename(const std::string& from, const std::string& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) fail("replace", to);
}

void SystemDisk::remove(const std::string& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail("remove", path);
}

void SystemDisk::make_directory(const std::string& path) {
  if (::mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) fail("create", path);
}

void SystemDisk::sync_directory(const std::string& path) {
  SystemFile(path, O_RDONLY | O_DIRECTORY).sync_as_directory();
}

std::vector<std::string> SystemDisk::list(const std::string& directory) try {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    names.push_back(entry.path().filename());
  }
  return names;
} catch (const std::filesystem::filesystem_error& error) {
  fail("list", directory, error.code().value());
}

}  // namespace mayfly
