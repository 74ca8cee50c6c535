// The file system, as configuration needs it. Failures throw ConfigError, which names the path.
#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace mayfly {

// All that is left in `stream`, up to a limit that no real configuration nears.
std::string read_config_stream(std::istream& stream, std::string_view name);

std::string read_config_file(const std::string& path);

// The paths that match the shell pattern, in byte order; a relative one starts at `directory`.
// A pattern without wildcards matches itself, even if there is no such file.
std::vector<std::string> expand_path_pattern(const std::string& directory,
                                             const std::string& pattern);

// Replaces or creates the file that `path` leads to, so that a crash leaves the old text or the
// new. The mode stays, and the owner too if this process may set it. A new file is private.
void replace_config_file(const std::string& path, std::string_view text);

}  // namespace mayfly
