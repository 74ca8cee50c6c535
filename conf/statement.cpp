#include "conf/statement.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "conf/config_error.hpp"
#include "protocol/ascii.hpp"
#include "protocol/words.hpp"

namespace mayfly {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string_view take_prefix(std::string_view& text, size_t size) {
  const std::string_view prefix = text.substr(0, size);
  text.remove_prefix(prefix.size());
  return prefix;
}

void skip_spaces(std::string_view& text) {
  text.remove_prefix(std::ranges::find_if_not(text, is_space) - text.begin());
}

bool starts_with_lone_hash(std::string_view text) {
  return text.starts_with('#') && (text.size() == 1 || is_space(text[1]));
}

std::string require_word(std::string_view& line, const Provenance& origin) {
  const std::string_view before = line;
  std::optional<std::string> word = take_word(line);
  if (!word) throw ConfigError(origin.text() + ": a quote is left open, or has no space after it");
  const std::string_view written = before.substr(0, before.size() - line.size());
  reject_pasted_marks(written.substr(0, written.find_first_of("\"'")), origin);
  skip_spaces(line);
  return std::move(*word);
}

bool needs_quotes(std::string_view word) {
  return word.empty() || std::ranges::any_of(word, [](char byte) {
           return byte <= ' ' || byte > '~' || byte == '"' || byte == '\'' || byte == '#' ||
                  byte == ';';
         });
}

}  // namespace

std::string Provenance::text() const {
  return line == 0 ? source : fmt::format("{}:{}", source, line);
}

void reject_nul(std::string_view line, const Provenance& origin) {
  if (!line.contains('\0')) return;
  throw ConfigError(origin.text() + ": holds a NUL byte; if the file is UTF-16, save it as UTF-8");
}

void reject_pasted_marks(std::string_view word, const Provenance& origin) {
  if (word.contains("\u00A0")) {
    throw ConfigError(origin.text() + ": holds a no-break space (U+00A0); type a plain one");
  }
  for (const std::string_view mark : {"\u2018", "\u201C", "\u201E"}) {
    if (!word.starts_with(mark)) continue;
    throw ConfigError(origin.text() + ": a word starts with a typographic quote; type a plain one");
  }
}

std::optional<Statement> parse_statement(std::string_view line, const Provenance& origin) {
  reject_nul(line, origin);
  skip_spaces(line);
  if (line.empty() || line.starts_with('#')) return std::nullopt;
  Statement statement{.name = require_word(line, origin), .origin = origin};
  while (!line.empty() && (statement.words.empty() || !starts_with_lone_hash(line))) {
    statement.words.push_back(require_word(line, origin));
  }
  statement.comment = line;
  return statement;
}

std::vector<Statement> parse_statements(std::string_view text, std::string_view source) {
  std::vector<Statement> statements;
  Provenance origin{std::string(source)};
  for (const ConfigLine& line : split_config_lines(text)) {
    ++origin.line;
    if (auto statement = parse_statement(line.text, origin)) {
      statements.push_back(std::move(*statement));
    }
  }
  return statements;
}

std::string format_statement(std::string_view name, std::span<const std::string_view> words) {
  std::string line(name);
  for (const std::string_view word : words) {
    line += ' ';
    line += needs_quotes(word) ? quote(word) : std::string(word);
  }
  return words.empty() ? line + " \"\"" : line;
}

std::vector<Clause> split_clauses(std::string_view text) {
  std::vector<Clause> clauses(1);
  while (!text.empty()) {
    if (text.front() == ';' || is_space(text.front())) {
      const bool ends_clause = text.front() == ';' || text.front() == '\n';
      if (ends_clause && !clauses.back().empty()) clauses.emplace_back();
      text.remove_prefix(1);
    } else if (std::optional<std::string> word = take_word(text, ';')) {
      clauses.back().push_back(std::move(*word));
    } else {
      throw ConfigError("a quote is left open, or has no space after it");
    }
  }
  if (clauses.back().empty()) clauses.pop_back();
  return clauses;
}

void append_clause(std::string& text, const Clause& clause) {
  if (!text.empty()) text += " ;";
  for (const std::string& word : clause) {
    if (!text.empty()) text += ' ';
    text += needs_quotes(word) ? quote(word) : word;
  }
}

std::vector<ConfigLine> split_config_lines(std::string_view text) {
  std::vector<ConfigLine> lines;
  while (!text.empty()) {
    // Files that were joined end to end have marks on later lines too.
    ConfigLine& line = lines.emplace_back();
    if (text.starts_with(kByteOrderMark)) {
      line.byte_order_mark = take_prefix(text, kByteOrderMark.size());
    }
    line.text = take_prefix(text, text.find_first_of("\r\n"));
    line.end = take_prefix(text, text.starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

}  // namespace mayfly
