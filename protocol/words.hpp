// Redis's quoting rules, which inline commands and configuration files share.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mayfly {

// Takes the first word off `line`, which must not start with a space. Within "double quotes",
// \n \r \t \b \a and \xHH are escapes and a backslash protects any other byte; within 'single
// quotes' only \' is one. Empty if a quote stays open or is not followed by a space.
// `terminator` ends a word as a space does.
std::optional<std::string> take_word(std::string_view& line, char terminator = ' ');

// Every word of a line, by the rules of take_word().
std::optional<std::vector<std::string>> split_words(std::string_view line);

// Printable ASCII in double quotes that take_word() reads back as `bytes`.
std::string quote(std::string_view bytes);

}  // namespace mayfly
