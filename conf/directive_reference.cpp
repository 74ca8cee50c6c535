#include "conf/directive_reference.hpp"

#include <fmt/format.h>

#include "conf/directive.hpp"

namespace mayfly {
namespace {

constexpr std::string_view kIntroduction = R"(# Directives

<!-- Generated from conf/directive_table.cpp: run the unit tests with MAYFLY_UPDATE_DOCS=1. -->

Every directive that Mayfly knows, with its aliases. [Configuration](configuration.md) explains the
file, the command line and CONFIG.

- **Honoured** directives work as described. CONFIG SET changes them unless the row says otherwise.
- **Refused** directives ask for something that Mayfly lacks. Only the values shown load.
- Directives **without effect** are checked, shown by CONFIG GET, and named in one log line.
)";

std::string code(std::string_view text) {
  return fmt::format("`{}`", text.empty() ? "\"\"" : text);
}

std::string names_of(const Directive& directive) {
  std::string text;
  for (const Name& name : split_names(directive.names)) {
    text += (text.empty() ? "" : " or ") + code(name.text);
  }
  return text;
}

std::string form_of(const Syntax& syntax) {
  if (!syntax.choices.empty()) return join(listed_names(syntax.choices), ", ");
  if (syntax.maximum == 0) return std::string(syntax.form);
  if (syntax.maximum == kMaxInt64) return fmt::format("{} from {}", syntax.form, syntax.minimum);
  return fmt::format("{} from {} to {}", syntax.form, syntax.minimum, syntax.maximum);
}

std::string_view restriction_of(const Directive& directive) {
  if (directive.is(Directive::Immutable) || directive.is(Directive::FileOnly)) {
    return " Only at start.";
  }
  return directive.is(Directive::Protected) ? " Protected." : "";
}

std::string honoured_row(const Directive& directive) {
  const std::string default_value =
      directive.show != nullptr ? code(directive.show(Settings{}, directive.syntax)) : "";
  return fmt::format("| {} | {} | {} | {}{} |\n", names_of(directive), form_of(directive.syntax),
                     default_value, directive.summary, restriction_of(directive));
}

std::string refused_row(const Directive& directive) {
  const std::string accepted =
      directive.is(Directive::FileOnly) ? "none" : code(directive.default_value);
  return fmt::format("| {} | {} | {}. |\n", names_of(directive), accepted, directive.summary);
}

std::string section(const DirectiveTopic& topic) {
  std::string honoured;
  std::string refused;
  std::string inert;
  for (const Directive& directive : topic.directives) {
    switch (directive.support) {
      case Support::Honoured: honoured += honoured_row(directive); break;
      case Support::Refused: refused += refused_row(directive); break;
      case Support::WithoutEffect:
        inert += (inert.empty() ? "" : ",\n") + names_of(directive);
        break;
    }
  }
  std::string text = fmt::format("\n## {}\n", topic.title);
  if (!honoured.empty()) {
    text += "\n| honoured | value | default | meaning |\n| --- | --- | --- | --- |\n" + honoured;
  }
  if (!refused.empty()) {
    text += "\n| refused | values that load | reason |\n| --- | --- | --- |\n" + refused;
  }
  if (!inert.empty()) text += "\nWithout effect:\n" + inert + ".\n";
  return text;
}

}  // namespace

std::string directive_reference() {
  std::string text(kIntroduction);
  for (const DirectiveTopic& topic : directive_topics()) text += section(topic);
  return text;
}

}  // namespace mayfly
