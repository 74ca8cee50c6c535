#include "server/dispatch/usage.hpp"

#include <algorithm>
#include <cassert>

#include "protocol/ascii.hpp"
#include "server/dispatch/call.hpp"

namespace mayfly {
namespace {

// Recursive descent. It reads only our own rows, so a mistake in one is an assertion.
class SyntaxReader {
 public:
  explicit SyntaxReader(const Command& command)
      : rest_(command.syntax), key_specs_(command.keys.size()) {}

  std::vector<Parameter> sequence() {
    std::vector<Parameter> parameters;
    while (!at_end_of_sequence()) parameters.push_back(parameter());
    return parameters;
  }

 private:
  Parameter parameter() {
    if (take("[")) {
      Parameter inner = single("]");
      inner.optional = true;
      if (take("...")) inner.multiple = inner.multiple_token = true;
      return inner;
    }
    const std::string_view token = is_token(next_word()) ? take_word() : "";
    const bool stands_alone =
        !token.empty() && (at_end_of_sequence() || rest_.starts_with('[') || is_token(next_word()));
    Parameter result = stands_alone ? Parameter{lowercase(token), "pure-token"} : operand();
    result.token = token == "\"\"" ? token.substr(0, 0) : token;
    result.multiple = take("...");
    return result;
  }

  Parameter operand() {
    if (take("(")) {
      Parameter block = group("block", sequence());
      expect(")");
      return block;
    }
    if (take("<")) {
      std::vector<Parameter> choices;
      do choices.push_back(single(""));
      while (take("|"));
      expect(">");
      return group("oneof", std::move(choices));
    }
    Parameter value{std::string(take_word())};
    value.type = take(":") ? take_word() : value.name == "key" ? "key" : "string";
    if (take("@")) {
      value.key_spec_index = parse_integer(take_word());
    } else if (value.type == "key") {
      value.key_spec_index = std::min(keys_seen_++, key_specs_ - 1);
    }
    return value;
  }

  Parameter single(std::string_view closer) {
    Parameter result = parameter();
    expect(closer);
    return result;
  }

  static Parameter group(std::string_view type, std::vector<Parameter> children) {
    Parameter result{fmt::format("{}-{}", children.front().name, type), type};
    result.children = std::move(children);
    return result;
  }

  static bool is_token(std::string_view word) {
    return !word.empty() && std::ranges::none_of(word, [](char c) { return c != to_upper(c); });
  }

  bool at_end_of_sequence() { return next_word().empty() && rest_.find_first_of("[<(") != 0; }

  std::string_view next_word() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    return rest_.substr(0, rest_.find_first_of(" []<>()|:@."));
  }

  std::string_view take_word() {
    const std::string_view word = next_word();
    assert(!word.empty());
    rest_.remove_prefix(word.size());
    return word;
  }

  bool take(std::string_view mark) {
    next_word();
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  void expect(std::string_view mark) {
    [[maybe_unused]] const bool found = take(mark);
    assert(found);
  }

  std::string_view rest_;
  size_t key_specs_;
  size_t keys_seen_ = 0;
};

std::string spell(const std::vector<Parameter>& parameters, std::string_view separator);

std::string spell(const Parameter& parameter) {
  if (parameter.type == "pure-token") {
    const std::string token(parameter.token.empty() ? "\"\"" : parameter.token);
    return parameter.optional ? '[' + token + ']' : token;
  }
  const bool is_choice = parameter.type == "oneof";
  std::string operand = parameter.name;
  if (!parameter.children.empty()) operand = spell(parameter.children, is_choice ? " | " : " ");
  if (is_choice && (!parameter.optional || !parameter.token.empty() || parameter.multiple)) {
    operand = '<' + operand + '>';
  }
  const std::string lead = parameter.token.empty() ? "" : std::string(parameter.token) + ' ';
  std::string text = lead + operand;
  if (parameter.multiple) {
    text += is_choice ? "..." : fmt::format(" [{} ...]", parameter.multiple_token ? text : operand);
  }
  return parameter.optional ? '[' + text + ']' : text;
}

std::string spell(const std::vector<Parameter>& parameters, std::string_view separator) {
  std::string text;
  for (const Parameter& parameter : parameters) {
    if (!text.empty()) text += separator;
    text += spell(parameter);
  }
  return text;
}

void help(Call& call) {
  const Command& parent = *call.command.parent;
  call.reply.array(1 + 2 * parent.subcommands.size());
  call.reply.status(uppercase(parent.name) + " has these subcommands:");
  for (const Command* subcommand : parent.subcommands) {
    call.reply.status(usage_of(*subcommand).substr(parent.name.size() + 1));
    call.reply.status(fmt::format("    {}", subcommand->summary));
  }
}

}  // namespace

std::vector<Parameter> parameters_of(const Command& command) {
  return SyntaxReader(command).sequence();
}

std::string usage_of(const Command& command) {
  std::string text = uppercase(command.name);
  std::ranges::replace(text, '|', ' ');
  return command.syntax.empty() ? text : text + ' ' + spell(parameters_of(command), " ");
}

CommandRow help_row(std::string_view name, std::string_view since) {
  return {.name = name,
          .arity = 2,
          .flags = kLoading | kStale,
          .since = since,
          .summary = "Lists the subcommands.",
          .handler = help};
}

}  // namespace mayfly
