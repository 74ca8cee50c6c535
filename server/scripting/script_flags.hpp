// What a script declares about itself, in its "#!lua" line or when it registers a function.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mayfly {

// Bit n of ScriptFlags stands for name n.
using ScriptFlags = uint8_t;
inline constexpr std::array<std::string_view, 5> kScriptFlagNames{
    "no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"};
inline constexpr ScriptFlags kNoWrites = 1 << 0;
inline constexpr ScriptFlags kAllowOom = 1 << 1;
inline constexpr ScriptFlags kAllowStale = 1 << 2;

// Zero for an unknown name.
ScriptFlags script_flag_named(std::string_view name);

// Both parsers fail the command if the first line is wrong. A body starts at the end of that line,
// so that line numbers stay as they were.
struct ScriptHeader {
  std::optional<ScriptFlags> flags;  // None without a "#!" line.
  std::string_view body;
};
ScriptHeader parse_script_header(std::string_view source);

struct LibraryHeader {
  std::string engine;
  std::string name;
  std::string_view body;
};
LibraryHeader parse_library_header(std::string_view source);

}  // namespace mayfly
