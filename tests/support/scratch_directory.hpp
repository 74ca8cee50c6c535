#pragma once

#include <string>
#include <string_view>

namespace mayfly::test {

// A new temporary directory, removed with its contents on destruction.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::string& path() const { return path_; }
  std::string path_of(std::string_view name) const;

  // Returns the path of the file written.
  std::string write(std::string_view name, std::string_view contents) const;

  // Copies a directory's contents. Its owner may delete files meanwhile, which are left out.
  void copy_from(const std::string& directory) const;

 private:
  std::string path_;
};

// The file's contents, which are empty if it cannot be opened.
std::string read_file(const std::string& path);

}  // namespace mayfly::test
