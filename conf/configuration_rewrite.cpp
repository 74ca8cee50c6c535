// CONFIG REWRITE changes as little of the user's file as it can.
//
// It loads the file afresh, includes and all, and compares the result with the running values. The
// lines of a directive that still agrees stay byte for byte. For any other, the line that decides
// its value is replaced, and its overridden lines go. If an included file decides it, or nothing
// does, a line is added at the end, where it beats them all. Included files are never written.
#include <algorithm>
#include <filesystem>

#include "conf/configuration.hpp"
#include "conf/directive.hpp"
#include "conf/files.hpp"

namespace mayfly {
namespace {

// The text of a file, and edits to it.
class Draft {
 public:
  explicit Draft(std::string_view text) : lines_(split_config_lines(text)) {
    if (!lines_.empty() && !lines_.front().end.empty()) line_end_ = lines_.front().end;
  }

  // Puts `lines`, which may be none, in the place of the statement. Its comment stays.
  void replace(const Statement& statement, std::vector<std::string> lines) {
    if (!statement.comment.empty()) {
      if (lines.empty()) {
        lines.push_back(statement.comment);
      } else {
        lines.back() += ' ' + statement.comment;
      }
    }
    replacements_[statement.origin.line - 1] = terminated(lines);
  }

  void append(const std::vector<std::string>& lines) { appendix_ += terminated(lines); }

  std::string text() const {
    std::string text;
    for (size_t index = 0; index < lines_.size(); ++index) {
      const ConfigLine& line = lines_[index];
      text += line.byte_order_mark;
      if (const auto found = replacements_.find(index); found != replacements_.end()) {
        text += found->second;
      } else {
        text += line.text;
        text += line.end.empty() && !appendix_.empty() ? line_end_ : line.end;
      }
    }
    return text + appendix_;
  }

 private:
  std::string terminated(const std::vector<std::string>& lines) const {
    std::string text;
    for (const std::string& line : lines) text.append(line).append(line_end_);
    return text;
  }

  std::vector<ConfigLine> lines_;
  std::string_view line_end_ = "\n";
  std::map<size_t, std::string> replacements_;
  std::string appendix_;
};

// Lines that give the directive `value`, whatever came before them.
std::vector<std::string> lines_for(const Directive& directive, std::string_view value) {
  const WordShape shape = directive.syntax.shape;
  std::vector<std::string> lines;
  if (shape == WordShape::Clauses) {
    lines.push_back(format_statement(directive.name(), {}));
    for (const Clause& clause : split_clauses(value)) {
      lines.push_back(format_statement(directive.name(),
                                       std::vector<std::string_view>(std::from_range, clause)));
    }
    return lines;
  }
  if (shape == WordShape::GrowingList && !value.empty()) {
    lines.push_back(format_statement(directive.name(), {}));
  }
  if (value.empty()) value = directive.syntax.spelling_of_empty;
  const std::vector<std::string_view> words =
      shape == WordShape::Word ? std::vector{value} : split_at_spaces(value);
  lines.push_back(format_statement(directive.name(), words));
  return lines;
}

// The statements of `directive` that may go. A `dir` above an include says where to find the file.
std::vector<const Statement*> replaceable(const Directive& directive,
                                          const std::vector<Statement>& statements) {
  std::vector<const Statement*> found;
  for (const Statement& statement : statements) {
    const Directive* const stated = find_directive(statement.name);
    if (stated == &directive) found.push_back(&statement);
    if (directive.name() == "dir" && stated->name() == "include") found.clear();
  }
  return found;
}

// `deciding_line` is 0 if no line of this file gives the directive its value.
void update(Draft& draft, std::span<const Statement* const> statements, size_t deciding_line,
            const std::vector<std::string>& lines) {
  for (const Statement* statement : statements) draft.replace(*statement, {});
  if (!statements.empty() && statements.back()->origin.line == deciding_line) {
    draft.replace(*statements.back(), lines);
  } else {
    draft.append(lines);
  }
}

}  // namespace

void Configuration::rewrite(const std::optional<std::vector<std::string>>& users) const {
  if (file_path_.empty()) throw ConfigError("The server is running without a config file");
  try {
    std::error_code error;
    const bool missing = !std::filesystem::exists(file_path_, error) && !error;
    const std::string text = missing ? "" : read_config_file(file_path_);
    const std::vector<Statement> statements = parse_statements(text, file_path_);
    Configuration stored;
    stored.settings_.dir = start_directory_;
    std::vector<std::string> open_files{file_path_};
    stored.run(statements, open_files);

    Draft draft(text);
    for (const Directive* directive : all_directives()) {
      const Assignment* const running = assignment_of(*directive);
      const std::string value = value_of(*directive);
      const Assignment* const deciding = stored.assignment_of(*directive);
      const bool is_implied =
          directive->is(Directive::Settled) && running != nullptr && deciding == nullptr;
      if (directive->is(Directive::FileOnly) || (running != nullptr && running->origin.secret) ||
          (value == stored.value_of(*directive) && !is_implied)) {
        continue;
      }
      const bool decided_here = deciding != nullptr && deciding->origin.source == file_path_;
      update(draft, replaceable(*directive, statements), decided_here ? deciding->origin.line : 0,
             lines_for(*directive, value));
    }
    if (users) update(draft, replaceable(*find_directive("user"), statements), 0, *users);
    replace_config_file(file_path_, draft.text());
  } catch (const ConfigError& error) {
    throw ConfigError(std::string("Rewriting config file: ") + error.what());
  }
}

}  // namespace mayfly
