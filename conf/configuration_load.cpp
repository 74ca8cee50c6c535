// Running statements at start. No message repeats a value, other than a path: on a mistyped line,
// any word may be a password.
#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "conf/configuration.hpp"
#include "conf/directive.hpp"
#include "conf/files.hpp"
#include "protocol/ascii.hpp"
#include "protocol/words.hpp"

namespace mayfly {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxShownNameSize = 48;
constexpr size_t kMaxIncludeDepth = 100;
constexpr size_t kMaxIncludedFiles = 10'000;

std::string located(const Provenance& origin, std::string_view name, std::string_view message) {
  return fmt::format("{}: {}: {}", origin.text(), name, message);
}

// Runs `step`, and makes its errors say where they come from.
auto at(const Provenance& origin, std::string_view name, const auto& step) {
  try {
    return step();
  } catch (const ConfigError& error) {
    throw ConfigError(located(origin, name, error.what()));
  }
}

bool belongs_in_name(char byte) {
  const char letter = to_lower(byte);
  return (letter >= 'a' && letter <= 'z') || is_digit(byte) || byte == '-' || byte == '_' ||
         byte == '.';
}

// The name is cut short in "requirepass=secret", and left out if it may be the rest of a password
// that was wrapped or split.
ConfigError unknown_directive(const Statement& statement, bool follows_secret) {
  const std::string_view name = statement.name;
  const size_t size = std::ranges::find_if_not(name, belongs_in_name) - name.begin();
  const std::string_view shown = name.substr(0, std::min(size + 1, kMaxShownNameSize));
  const auto nearest = nearest_directive_name(name.substr(0, size));
  std::string message = statement.origin.text() + ": unknown directive";
  if (nearest || !follows_secret) {
    message += ' ' + quote(shown) + (shown.size() < name.size() ? "..." : "");
  }
  if (nearest) message += fmt::format("; did you mean \"{}\"?", *nearest);
  return ConfigError(message);
}

void require_word_count(const Directive& directive, const Statement& statement) {
  const std::vector<std::string>& words = statement.words;
  if (words.empty()) throw ConfigError("wrong number of arguments: the value is missing");
  if (words.size() == 1 || directive.syntax.shape != WordShape::Word) return;
  throw ConfigError(words[1].starts_with('#')
                        ? "wrong number of arguments: a comment needs a space after its #"
                        : "wrong number of arguments: it takes one, quoted if it holds a space");
}

// A single word holds whole clauses, as it does in CONFIG SET, or else clears them.
std::string extended(std::string clauses, const Clause& words) {
  if (words.size() == 1) return words[0].empty() ? "" : clauses + " ; " + words[0];
  append_clause(clauses, words);
  return clauses;
}

}  // namespace

void Configuration::load_file(const std::string& path, std::span<const Statement> overrides) {
  const std::string text = read_config_file(path);
  file_path_ = fs::path(start_directory_) / path;
  std::vector<std::string> open_files{file_path_};
  run(parse_statements(text, path), open_files);
  load(overrides);
}

void Configuration::load_text(std::string_view text, std::string_view source) {
  load(parse_statements(text, source));
}

void Configuration::load(std::span<const Statement> statements) {
  std::vector<std::string> open_files;
  run(statements, open_files);
  for (const Directive* directive : all_directives()) {
    if (const Assignment* const assignment = assignment_of(*directive)) {
      at(assignment->origin, directive->name(), [&] { require_support(*directive); });
    }
  }
}

void Configuration::settle() {
  if (assignment_of(*find_directive("appendonly")) != nullptr) return;
  load_text(settings_.save.empty() ? "appendonly no" : "appendonly yes", "default");
  settings_.is_appendonly_implied = true;
}

void Configuration::run(std::span<const Statement> statements,
                        std::vector<std::string>& open_files) {
  bool follows_secret = false;
  for (const Statement& statement : statements) {
    const Directive* const directive = find_directive(statement.name);
    if (directive == nullptr) throw unknown_directive(statement, follows_secret);
    follows_secret = directive->is(Directive::Sensitive);
    at(statement.origin, lowercase(statement.name), [&] { run_statement(*directive, statement); });
    if (directive->name() == "include") run_include(statement, open_files);
  }
}

void Configuration::run_statement(const Directive& directive, const Statement& statement) {
  require_word_count(directive, statement);
  const std::string earlier = value_of(directive);
  std::vector<std::string_view> words(std::from_range, statement.words);
  if (directive.syntax.shape == WordShape::GrowingList && !join(words).empty() &&
      assignment_of(directive) != nullptr) {
    words.insert(words.begin(), earlier);
  }
  const bool has_clauses = directive.syntax.shape == WordShape::Clauses;
  const std::string clauses = has_clauses ? extended(earlier, statement.words) : "";
  if (has_clauses) words = {clauses};
  assign(directive, words, statement.origin);
  if (!directive.is(Directive::FileOnly)) return;
  require_support(directive);
  orders_.push_back(statement);
}

std::vector<Statement> Configuration::orders(std::string_view name) const {
  std::vector<Statement> found = orders_;
  std::erase_if(found, [&](const Statement& each) { return lowercase(each.name) != name; });
  return found;
}

void Configuration::run_include(const Statement& statement, std::vector<std::string>& open_files) {
  const Provenance& origin = statement.origin;
  const std::string& pattern = statement.words[0];
  const std::vector<std::string> paths =
      at(origin, "include", [&] { return expand_path_pattern(settings_.dir, pattern); });
  if (paths.empty()) {
    const std::string searched = fs::path(settings_.dir) / pattern;
    include_warnings_.push_back(located(origin, "include", "no file matches " + quote(searched)));
  }
  for (const std::string& path : paths) {
    const auto is_same_file = [&](const std::string& open_file) {
      std::error_code ignored;
      return fs::equivalent(path, open_file, ignored);
    };
    if (std::ranges::any_of(open_files, is_same_file)) {
      throw ConfigError(located(origin, "include", "a loop: " + path + " is already being read"));
    }
    if (open_files.size() > kMaxIncludeDepth || ++included_files_ > kMaxIncludedFiles) {
      throw ConfigError(located(origin, "include",
                                fmt::format("there may be {} files at most, nested {} deep",
                                            kMaxIncludedFiles, kMaxIncludeDepth)));
    }
    const std::string text = at(origin, "include", [&] { return read_config_file(path); });
    open_files.push_back(path);
    run(parse_statements(text, path), open_files);
    open_files.pop_back();
  }
}

std::vector<std::string> Configuration::warnings() const {
  std::vector<std::string> lines = include_warnings_;
  std::vector<std::string_view> without_effect;
  for (const Directive* directive : all_directives()) {
    const Assignment* const assignment = assignment_of(*directive);
    if (assignment == nullptr) continue;
    if (directive->support == Support::WithoutEffect) without_effect.push_back(directive->name());
    if (!assignment->warning.empty()) {
      lines.push_back(located(assignment->origin, directive->name(), assignment->warning));
    }
  }
  if (!without_effect.empty()) {
    lines.push_back("These directives have no effect in Mayfly: " + join(without_effect, ", "));
  }
  return lines;
}

}  // namespace mayfly
