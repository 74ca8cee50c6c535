#include "support/scratch_directory.hpp"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace mayfly::test {

ScratchDirectory::ScratchDirectory()
    : path_(std::filesystem::temp_directory_path() / "mayfly-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "mkdtemp");
  }
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchDirectory::path_of(std::string_view name) const {
  return std::filesystem::path(path_) / name;
}

std::string ScratchDirectory::write(std::string_view name, std::string_view contents) const {
  std::string path = path_of(name);
  std::ofstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file << contents << std::flush;
  return path;
}

void ScratchDirectory::copy_from(const std::string& directory) const {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
    const auto target = path_ / entry.path().lexically_relative(directory);
    std::error_code error;
    entry.is_directory(error) ? std::filesystem::create_directory(target, error)
                              : std::filesystem::copy_file(entry, target, error);
    if (error && error != std::errc::no_such_file_or_directory) throw std::system_error(error);
  }
}

std::string read_file(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

}  // namespace mayfly::test
