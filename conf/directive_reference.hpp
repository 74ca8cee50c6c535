#pragma once

#include <string>

namespace mayfly {

// The directive table as Markdown: the text of docs/directives.md.
std::string directive_reference();

}  // namespace mayfly
