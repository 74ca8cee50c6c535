#include "support/generated_docs.hpp"

#include <cstdlib>
#include <fstream>

#include "support/scratch_directory.hpp"

namespace mayfly::test {

std::string source_path(std::string_view path_from_root) {
  return std::string(MAYFLY_SOURCE_DIRECTORY "/").append(path_from_root);
}

bool generated_page_is_current(std::string_view name, std::string_view text) {
  const std::string path = source_path("docs/").append(name);
  const char* const update = std::getenv("MAYFLY_UPDATE_DOCS");
  if (update != nullptr && std::string_view(update) == "1") std::ofstream(path) << text;
  return read_file(path) == text;
}

}  // namespace mayfly::test
