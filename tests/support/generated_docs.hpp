#pragma once

#include <string>
#include <string_view>

namespace mayfly::test {

// The absolute path of a file in the source tree.
std::string source_path(std::string_view path_from_root);

// Whether the page docs/<name> holds exactly `text`. With MAYFLY_UPDATE_DOCS=1 in the environment,
// the page is written first.
bool generated_page_is_current(std::string_view name, std::string_view text);

constexpr std::string_view kHowToUpdateDocs = "Run this test with MAYFLY_UPDATE_DOCS=1.";

}  // namespace mayfly::test
