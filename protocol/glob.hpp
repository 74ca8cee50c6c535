#pragma once

#include <string_view>

namespace mayfly {

enum class LetterCase { Matters, Ignored };

// Matches Redis's glob syntax: * ? [abc] [^a-c] and backslash escapes. It takes no memory, and at
// most pattern.size() * text.size() steps.
bool glob_matches(std::string_view pattern, std::string_view text,
                  LetterCase letter_case = LetterCase::Matters);

}  // namespace mayfly
