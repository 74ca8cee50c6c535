#include "server/access/users.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "conf/config_error.hpp"
#include "conf/files.hpp"
#include "conf/syntax.hpp"

namespace mayfly {
namespace {

constexpr std::string_view kRuleAdvice =
    "; a rule is a keyword such as `on`, or starts with one of > < # ! ~ % & + - (";

// A selector may come as several words.
template <class Words>
std::vector<std::string> join_selectors(const Words& words, bool is_secret) {
  std::vector<std::string> rules;
  std::string_view opener;
  for (const std::string_view word : words) {
    if (!opener.empty()) {
      (rules.back() += ' ') += word;
    } else {
      rules.emplace_back(word);
      if (word.starts_with('(')) opener = word;
    }
    if (word.ends_with(')')) opener = {};
  }
  if (opener.empty()) return rules;
  throw ConfigError(
      is_secret ? "a selector's parenthesis is not closed"
                : fmt::format("Unmatched parenthesis in acl selector starting at '{}'.", opener));
}

}  // namespace

Users::Users(const Settings& settings, const CommandTable& table)
    : settings_(settings), table_(table) {
  store(stock_default());
  default_user_ = find("default");
}

void Users::load(std::span<const Statement> statements) {
  std::map<std::string, User, std::less<>> loaded;
  for (const Statement& statement : statements) {
    // The word at fault is not repeated, since it may be a password that has lost its ">".
    size_t number = 0;
    try {
      if (lowercase(statement.name) != "user" || statement.words.empty()) {
        throw ConfigError("a line must start with `user` and a name");
      }
      User user = new_user(statement.words.front());
      for (const std::string& rule : join_selectors(std::span(statement.words).subspan(1), true)) {
        ++number;
        apply(user, rule);
      }
      number = 0;
      if (!loaded.try_emplace(statement.words.front(), std::move(user)).second) {
        throw ConfigError("an earlier line has the same user");
      }
    } catch (const ConfigError& error) {
      const bool is_terse = error.what() == std::string_view("Syntax error");
      throw ConfigError(fmt::format("{}: user: {}{}{}", statement.origin.text(),
                                    number > 0 ? fmt::format("rule {}: ", number) : "",
                                    error.what(), is_terse ? kRuleAdvice : ""));
    }
  }

  User& first = loaded.try_emplace("default", stock_default()).first->second;
  if (first.needs_no_password()) set_password(first);
  std::erase_if(users_, [&](const auto& known) { return !loaded.contains(known.first); });
  for (auto& [name, user] : loaded) store(std::move(user));
  are_configured_ = !statements.empty();
}

void Users::load_file() {
  const std::string text = read_config_file(settings_.aclfile);
  std::vector<Statement> statements;
  Provenance origin{settings_.aclfile};
  for (const ConfigLine& line : split_config_lines(text)) {
    ++origin.line;
    std::vector<std::string_view> words = split_at_spaces(line.text);
    if (words.empty() || words.front().starts_with('#')) continue;
    reject_nul(line.text, origin);
    words.erase(std::ranges::find(words, "#"), words.end());
    // This file has no quoting, so a line that ACL SAVE wrote must be taken as it is.
    if (!line.text.contains("sanitize-payload")) {
      for (const std::string_view word : words) reject_pasted_marks(word, origin);
    }
    statements.push_back({std::string(words.front()), {words.begin() + 1, words.end()}, origin});
  }
  load(statements);
}

void Users::save_file() const {
  std::string text;
  for (const auto& [name, user] : users_)
    text += fmt::format("user {} {}\n", name, user->describe());
  replace_config_file(settings_.aclfile, text);
}

// A default user that `requirepass` alone explains is left to it, wherever that comes from.
std::optional<std::vector<std::string>> Users::lines_for_config() const {
  if (!settings_.aclfile.empty() || !are_configured_) return std::nullopt;
  std::vector<std::string> lines;
  for (const auto& [name, user] : users_) {
    const std::string rules = user->describe();
    if (user == default_user_ && rules == stock_default().describe()) continue;
    std::vector<std::string_view> words = split_at_spaces(rules);
    words.insert(words.begin(), name);
    lines.push_back(format_statement("user", words));
  }
  return lines;
}

void Users::set(std::string_view name, Arguments rules) {
  const std::shared_ptr<User> known = find(name);
  User user = known ? *known : new_user(name);
  for (const std::string& rule : join_selectors(rules, false)) {
    try {
      apply(user, rule);
    } catch (const ConfigError& error) {
      throw ConfigError(fmt::format("Error in ACL SETUSER modifier '{}': {}", rule, error.what()));
    }
  }
  store(std::move(user));
  are_configured_ = true;
}

bool Users::erase(std::string_view name) {
  return users_.erase(std::string(name)) > 0;
}

std::shared_ptr<User> Users::find(std::string_view name) const {
  const auto found = users_.find(name);
  return found == users_.end() ? nullptr : found->second;
}

User Users::new_user(std::string_view name) const {
  if (std::ranges::any_of(name, [](char c) { return is_space(c) || c == '\0'; })) {
    throw ConfigError("Usernames can't contain spaces or null characters");
  }
  return {std::string(name), settings_.acl_pubsub_default == ChannelDefault::All};
}

User Users::stock_default() const {
  User user = new_user("default");
  for (const std::string_view rule : {"on", "~*", "&*", "+@all"}) apply(user, rule);
  set_password(user);
  return user;
}

void Users::apply(User& user, std::string_view rule) const {
  user.apply(rule, table_, settings_.acl_pubsub_default == ChannelDefault::All);
}

void Users::set_password(User& user) const {
  apply(user, "nopass");
  if (!settings_.requirepass.empty()) apply(user, '>' + settings_.requirepass);
}

void Users::store(User user) {
  std::shared_ptr<User>& known = users_[user.name()];
  if (known) {
    *known = std::move(user);
  } else {
    known = std::make_shared<User>(std::move(user));
  }
}

}  // namespace mayfly
