#include "conf/files.hpp"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>

#include <fmt/format.h>

#include "conf/config_error.hpp"

namespace mayfly {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFileMebibytes = 16;
constexpr std::string_view kWildcards = "*?[";

[[noreturn]] void fail(std::string_view path, int error_number = errno) {
  throw ConfigError(fmt::format("{}: {}", path, std::generic_category().message(error_number)));
}

class OpenFile {
 public:
  // Takes over the result of a call that opened `path`.
  OpenFile(int descriptor, std::string_view path) : descriptor_(descriptor), path_(path) {
    if (descriptor_ < 0) fail(path_);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { ::close(descriptor_); }

  void write(std::string_view text) const {
    while (!text.empty()) {
      const ssize_t written = ::write(descriptor_, text.data(), text.size());
      if (written < 0 && errno != EINTR) fail(path_);
      if (written > 0) text.remove_prefix(written);
    }
  }

  void copy_owner_and_mode(const struct stat& model) const {
    if (::fchown(descriptor_, model.st_uid, model.st_gid) != 0 && errno != EPERM) fail(path_);
    if (::fchmod(descriptor_, model.st_mode & ALLPERMS) != 0) fail(path_);
  }

  void sync() const {
    if (::fsync(descriptor_) != 0) fail(path_);
  }

 private:
  int descriptor_;
  std::string_view path_;
};

std::string escape_wildcards(std::string_view path) {
  std::string escaped;
  for (const char byte : path) {
    if (byte == '\\' || kWildcards.contains(byte)) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

}  // namespace

std::string read_config_stream(std::istream& stream, std::string_view name) {
  std::string text;
  std::array<char, 4096> block;
  while (stream.read(block.data(), block.size()).gcount() > 0) {
    text.append(block.data(), stream.gcount());
    if (text.size() > kMaxFileMebibytes << 20) {
      throw ConfigError(fmt::format("{}: larger than {} MB", name, kMaxFileMebibytes));
    }
  }
  if (stream.bad()) fail(name);
  return text;
}

std::string read_config_file(const std::string& path) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) {
    throw ConfigError(path + ": is a folder, not a file (Docker mounts one for a missing file)");
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) fail(path);
  return read_config_stream(file, path);
}

std::vector<std::string> expand_path_pattern(const std::string& directory,
                                             const std::string& pattern) {
  if (pattern.find_first_of(kWildcards) == std::string::npos) {
    return {(fs::path(directory) / pattern).string()};
  }
  const fs::path full_pattern = fs::path(escape_wildcards(directory)) / pattern;
  // A folder that exists but cannot be listed may hold a password or a limit.
  const auto is_fatal = [](const char* /*path*/, int error_number) -> int {
    return error_number != ENOENT && error_number != ENOTDIR;
  };
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&matches, ::globfree);
  const int status = ::glob(full_pattern.c_str(), GLOB_NOSORT, is_fatal, &matches);
  if (status != 0 && status != GLOB_NOMATCH) fail(pattern);
  std::vector<std::string> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  std::ranges::sort(paths);
  return paths;
}

void replace_config_file(const std::string& path, std::string_view text) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);
  if (error) fail(path, error.value());
  struct stat old_file{};
  const bool existed = ::stat(target.c_str(), &old_file) == 0;

  std::string draft_path = target.string() + ".XXXXXX";
  const OpenFile draft(::mkostemp(draft_path.data(), O_CLOEXEC), path);
  try {
    draft.write(text);
    if (existed) draft.copy_owner_and_mode(old_file);
    draft.sync();
    if (::rename(draft_path.c_str(), target.c_str()) != 0) fail(path);
  } catch (const ConfigError&) {
    ::unlink(draft_path.c_str());
    throw;
  }
  const fs::path folder = target.parent_path();
  OpenFile(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), path).sync();
}

}  // namespace mayfly
