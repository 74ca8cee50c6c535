// The grammar of a configuration file: lines of words, and comments.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mayfly {

struct Provenance {
  std::string source;   // a path, or words such as "command line"
  size_t line = 0;      // from 1, if the source has lines
  bool secret = false;  // the value was kept out of the file on purpose

  // "FILE:LINE", or only the source.
  std::string text() const;
};

// A directive and its value, as the user gave them.
struct Statement {
  std::string name;
  std::vector<std::string> words;
  Provenance origin;
  std::string comment;  // what followed the value on its line
};

// These throw ConfigError for what a web page or a word processor leaves in a line, or in a word
// outside its quotes, and what would otherwise become part of a password or a pattern unseen.
void reject_nul(std::string_view line, const Provenance& origin);
void reject_pasted_marks(std::string_view word, const Provenance& origin);

// Nothing for a blank line or a comment. Throws ConfigError.
std::optional<Statement> parse_statement(std::string_view line, const Provenance& origin);

std::vector<Statement> parse_statements(std::string_view text, std::string_view source);

// A line, without its end, that parse_statement() reads back.
std::string format_statement(std::string_view name, std::span<const std::string_view> words);

// The words of one line, for a directive that has many. As one value, such lines are apart by
// semicolons or line ends, and their words are quoted as in a file.
using Clause = std::vector<std::string>;

// None is empty. Throws ConfigError.
std::vector<Clause> split_clauses(std::string_view text);
void append_clause(std::string& text, const Clause& clause);

// The parts of a line, which together are all of its bytes.
struct ConfigLine {
  std::string_view byte_order_mark;
  std::string_view text;
  std::string_view end;  // LF, CRLF, CR, or nothing on the last line
};

std::vector<ConfigLine> split_config_lines(std::string_view text);

}  // namespace mayfly
