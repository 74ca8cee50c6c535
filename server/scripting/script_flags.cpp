#include "server/scripting/script_flags.hpp"

#include <algorithm>

#include "protocol/ascii.hpp"
#include "protocol/words.hpp"
#include "server/dispatch/command_error.hpp"

namespace mayfly {
namespace {

ScriptFlags parse_flag_list(std::string_view list) {
  ScriptFlags flags = 0;
  for (size_t start = 0; !list.empty() && start <= list.size();) {
    const std::string_view name = list.substr(start, list.find(',', start) - start);
    const ScriptFlags flag = script_flag_named(name);
    if (flag == 0) fail("ERR Unexpected flag in script shebang: {}", name);
    flags |= flag;
    start += name.size() + 1;
  }
  return flags;
}

}  // namespace

ScriptFlags script_flag_named(std::string_view name) {
  const size_t bit = std::ranges::find(kScriptFlagNames, name) - kScriptFlagNames.begin();
  return static_cast<ScriptFlags>(bit < kScriptFlagNames.size() ? 1 << bit : 0);
}

ScriptHeader parse_script_header(std::string_view source) {
  if (!source.starts_with("#!")) return {.body = source};
  const size_t end = source.find('\n');
  if (end == std::string_view::npos) fail("ERR Invalid script shebang");
  const auto words = split_words(source.substr(0, end));
  if (!words) fail("ERR Invalid engine in script shebang");
  if (words->front() != "#!lua")
    fail("ERR Unexpected engine in script shebang: {}", words->front());

  constexpr std::string_view kOption = "flags=";
  ScriptFlags flags = 0;
  for (size_t i = 1; i < words->size(); ++i) {
    const std::string_view word = (*words)[i];
    if (!word.starts_with(kOption)) fail("ERR Unknown lua shebang option: {}", word);
    flags |= parse_flag_list(word.substr(kOption.size()));
  }
  return {flags, source.substr(end)};
}

LibraryHeader parse_library_header(std::string_view source) {
  if (!source.starts_with("#!")) fail("ERR Missing library metadata");
  const size_t end = source.find('\n');
  const auto words = split_words(source.substr(0, end));
  if (end == std::string_view::npos || !words) fail("ERR Invalid library metadata");

  constexpr std::string_view kOption = "name=";
  std::optional<std::string> name;
  for (size_t i = 1; i < words->size(); ++i) {
    const std::string_view word = (*words)[i];
    if (!equals_ignoring_case(word.substr(0, kOption.size()), kOption)) {
      fail("ERR Invalid metadata value given: {}", word);
    }
    if (name) fail("ERR Invalid metadata value, name argument was given multiple times");
    name = word.substr(kOption.size());
  }
  if (!name) fail("ERR Library name was not given");
  return {words->front().substr(2), *name, source.substr(end)};
}

}  // namespace mayfly
