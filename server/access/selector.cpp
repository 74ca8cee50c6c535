#include "server/access/selector.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conf/config_error.hpp"
#include "protocol/glob.hpp"
#include "server/dispatch/unknown_command.hpp"

namespace mayfly {
namespace {

constexpr const char* kUnknownName = "Unknown command or category name in ACL";

void check_pattern(std::string_view glob, bool follows_all, std::string_view what,
                   std::string_view items) {
  if (follows_all) {
    throw ConfigError(fmt::format(
        "Adding a pattern after the * pattern (or the 'all{0}' flag) is not valid and does not "
        "have any effect. Try 'reset{0}' to start with an empty list of {1}",
        what, items));
  }
  if (std::ranges::any_of(glob, [](char c) { return is_space(c) || c == '\0'; })) {
    throw ConfigError("Syntax error");
  }
}

}  // namespace

void Selector::apply(std::string_view rule, const CommandTable& table) {
  const std::string word = lowercase(rule);
  if (word == "allkeys" || word == "~*" || word == "resetkeys") {
    all_keys_ = word != "resetkeys";
    keys_.clear();
  } else if (word == "allchannels" || word == "&*" || word == "resetchannels") {
    all_channels_ = word != "resetchannels";
    channels_.clear();
  } else if (word == "allcommands" || word == "+@all" || word == "nocommands" || word == "-@all") {
    starts_with_all_commands_ = word == "allcommands" || word == "+@all";
    starts_with_all_commands_ ? commands_.set() : commands_.reset();
    first_arguments_.clear();
    command_rules_.clear();
  } else if (rule.starts_with('~') || rule.starts_with('%')) {
    add_key_pattern(rule);
  } else if (rule.starts_with('&')) {
    add_channel(rule.substr(1));
  } else if (rule.starts_with('+') || rule.starts_with('-')) {
    const std::string name = word.substr(1);
    apply_to_commands(name, rule.front() == '+', table);
    std::erase_if(command_rules_, [&](std::string_view earlier) {
      return earlier.substr(1) == name || earlier.substr(1).starts_with(name + '|');
    });
    command_rules_.push_back(word);
  } else {
    throw ConfigError("Syntax error");
  }
}

void Selector::add_key_pattern(std::string_view rule) {
  const size_t tilde = std::min(rule.find('~'), rule.size());
  const std::string_view glob = rule.substr(std::min(tilde + 1, rule.size()));
  check_pattern(glob, all_keys_, "keys", "patterns");
  unsigned rights = tilde == 0 ? kRead | kWritten : 0;
  for (size_t i = 1; i < tilde; ++i) {
    const char letter = to_upper(rule[i]);
    if (letter != 'R' && letter != 'W') throw ConfigError("Syntax error");
    rights |= letter == 'R' ? kRead : kWritten;
  }
  if (rights == 0) throw ConfigError("Syntax error");

  const auto known = std::ranges::find(keys_, glob, &KeyPattern::glob);
  (known != keys_.end() ? *known : keys_.emplace_back(KeyPattern{std::string(glob), 0})).rights |=
      rights;
}

void Selector::add_channel(std::string_view glob) {
  check_pattern(glob, all_channels_, "channels", "channels");
  if (!std::ranges::contains(channels_, glob)) channels_.emplace_back(glob);
}

// A rule may name what only Redis has, so that its users carry over. It then allows nothing.
void Selector::apply_to_commands(std::string_view name, bool allows, const CommandTable& table) {
  if (name.starts_with('@')) {
    const auto category = find_category(name.substr(1));
    if (!category) throw ConfigError(kUnknownName);
    for (const Command& command : table.all()) {
      if (command.categories.has(*category)) set_allowed(command, allows);
    }
    return;
  }
  if (const Command* const command = table.find(name)) {
    for (const Command* subcommand : command->subcommands) set_allowed(*subcommand, allows);
    return set_allowed(*command, allows);
  }

  const size_t bar = name.rfind('|');
  if (omitted_feature(name) || omitted_feature(name.substr(0, bar)) ||
      name.starts_with("cluster|")) {
    return;
  }
  const Command* const command = table.find(name.substr(0, bar));
  if (command == nullptr || !allows || !command->subcommands.empty())
    throw ConfigError(kUnknownName);
  if (command->parent != nullptr) {
    throw ConfigError("Allowing first-arg of a subcommand is not supported");
  }
  if (bar + 1 == name.size() || name.find_first_of(" \t\r\n") != std::string_view::npos) {
    throw ConfigError("Syntax error");
  }
  first_arguments_.emplace_back(command, name.substr(bar + 1));
}

void Selector::set_allowed(const Command& command, bool allows) {
  commands_[command.number] = allows;
  std::erase_if(first_arguments_, [&](const auto& each) { return each.first == &command; });
}

bool Selector::allows_command(const Command& command, Arguments arguments) const {
  return commands_[command.number] || command.has(kNoAuth) ||
         std::ranges::any_of(first_arguments_, [&](const auto& each) {
           return each.first == &command && arguments.size() > 1 &&
                  equals_ignoring_case(arguments[1], each.second);
         });
}

// No key stands for all.
bool Selector::allows_key(std::optional<std::string_view> key, unsigned rights) const {
  return all_keys_ || std::ranges::any_of(keys_, [&](const KeyPattern& pattern) {
           return (pattern.rights & rights) == rights &&
                  (key ? glob_matches(pattern.glob, *key) : pattern.glob == "*");
         });
}

// A pattern is allowed only by the very same pattern.
bool Selector::allows_channel(std::string_view channel, bool is_pattern) const {
  return all_channels_ || std::ranges::any_of(channels_, [&](std::string_view glob) {
           return is_pattern ? glob == channel : glob_matches(glob, channel);
         });
}

std::optional<Denial> Selector::check(const Command& command, Arguments arguments) const {
  if (!allows_command(command, arguments)) return Denial{Denial::Subject::Command};

  std::optional<Denial> denial;
  command.for_each_key(arguments, [&](size_t index, const KeySpec& spec) {
    const KeyFlags flags = spec.flags_in(arguments);
    const unsigned rights = ((flags & kAccess) != 0 ? kRead : 0) |
                            ((flags & (kInsert | kUpdate | kDelete)) != 0 ? kWritten : 0);
    if (!denial && !allows_key(arguments[index], rights)) denial = {Denial::Subject::Key, index};
  });
  if (denial || command.channels == ChannelSpec::None) return denial;

  const size_t end = command.channels == ChannelSpec::First ? 2 : arguments.size();
  for (size_t index = 1; index < end; ++index) {
    if (!allows_channel(arguments[index], command.channels == ChannelSpec::Patterns)) {
      return Denial{Denial::Subject::Channel, index};
    }
  }
  return std::nullopt;
}

std::string Selector::describe_commands() const {
  std::string text = starts_with_all_commands_ ? "+@all" : "-@all";
  for (const std::string& rule : command_rules_) text += ' ' + rule;
  return text;
}

std::string Selector::describe_keys() const {
  constexpr std::string_view kPrefixes[] = {"", "%R~", "%W~", "~"};
  std::vector<std::string> rules;
  rules.reserve(keys_.size());
  for (const auto& [glob, rights] : keys_) rules.push_back(std::string(kPrefixes[rights]) + glob);
  return all_keys_ ? "~*" : fmt::to_string(fmt::join(rules, " "));
}

std::string Selector::describe_channels() const {
  if (all_channels_) return "&*";
  return channels_.empty() ? "" : fmt::format("&{}", fmt::join(channels_, " &"));
}

std::string Selector::describe() const {
  std::vector<std::string> parts{describe_keys(), all_channels_ ? "" : "resetchannels",
                                 describe_channels(), describe_commands()};
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, " "));
}

}  // namespace mayfly
