#include "conf/expire_rule.hpp"

#include <algorithm>
#include <set>
#include <span>

#include <fmt/format.h>

#include "conf/config_error.hpp"
#include "conf/statement.hpp"
#include "protocol/ascii.hpp"
#include "protocol/numbers.hpp"
#include "protocol/words.hpp"

namespace mayfly {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

constexpr size_t kMaxRules = 256;
constexpr size_t kShownBytes = 64;
constexpr milliseconds kLongestDuration = 36'500 * 24h;

struct Unit {
  std::string_view suffix;
  milliseconds length;
};
constexpr Unit kUnits[] = {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}};

std::string shown(std::string_view word) {
  return quote(word.substr(0, kShownBytes));
}

// A number from `least` to `most`, with exactly this after it.
std::optional<int64_t> number_with(std::string_view word, std::string_view suffix, int64_t least,
                                   int64_t most) {
  if (!word.ends_with(suffix)) return std::nullopt;
  const auto number = parse_integer(word.substr(0, word.size() - suffix.size()));
  return number >= least && number <= most ? number : std::nullopt;
}

milliseconds to_duration(std::string_view word) {
  for (const auto& [suffix, length] : kUnits) {
    if (const auto count = number_with(word, suffix, 1, kLongestDuration / length))
      return *count * length;
  }
  throw ConfigError(shown(word) + " is not a whole number of ms, s, m, h or d, from 1ms to 36500d");
}

std::string duration_text(milliseconds duration) {
  const Unit& unit = *std::ranges::find_if(
      kUnits, [&](const Unit& each) { return duration % each.length == 0ms; });
  return fmt::format("{}{}", duration / unit.length, unit.suffix);
}

int64_t to_percent(std::string_view word) {
  if (const auto percent = number_with(word, "%", 0, 100)) return *percent;
  throw ConfigError(shown(word) + " is not a whole percentage, from 0% to 100%");
}

uint64_t to_length(std::string_view word) {
  if (const auto length = number_with(word, "", 1, INT64_MAX)) return *length;
  throw ConfigError(shown(word) + " is not a number of entries, from 1 up");
}

void check_together(const ExpireRule& rule, const std::set<std::string>& given) {
  constexpr std::pair<const char*, const char*> kNeeds[] = {{"jitter", "default-ttl"},
                                                            {"sliding", "default-ttl"},
                                                            {"maxlen", "stream"},
                                                            {"with-value", "stream"}};
  for (const auto& [option, needed] : kNeeds) {
    if (given.contains(option) && !given.contains(needed)) {
      throw ConfigError(fmt::format("{} needs {}", option, needed));
    }
  }
  if (given.empty()) throw ConfigError("it needs default-ttl, max-ttl, stream or exempt");
  if (given.contains("exempt") && given.size() > 1) throw ConfigError("exempt has to stand alone");
  if (rule.max_ttl && rule.default_ttl > rule.max_ttl) {
    throw ConfigError("default-ttl is longer than max-ttl");
  }
}

void check_beside(const ExpireRule& rule, const ExpireRule& earlier) {
  if (rule.pattern == earlier.pattern) {
    throw ConfigError("the pattern has a rule already, and only one applies: join the two");
  }
  if (rule.stream == earlier.stream && rule.max_length != earlier.max_length) {
    throw ConfigError("it needs the same maxlen as the rule for " + shown(earlier.pattern) +
                      ", whose stream it shares");
  }
}

ExpireRule parse_rule(std::span<const std::string> words) {
  ExpireRule rule{words.front()};
  std::set<std::string> given;
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string option = lowercase(words[i]);
    const auto operand = [&]() -> const std::string& {
      if (++i == words.size()) throw ConfigError(option + " needs a value");
      return words[i];
    };
    if (option == "default-ttl") {
      rule.default_ttl = to_duration(operand());
    } else if (option == "max-ttl") {
      rule.max_ttl = to_duration(operand());
    } else if (option == "jitter") {
      rule.jitter_percent = to_percent(operand());
    } else if (option == "sliding") {
      rule.is_sliding = true;
    } else if (option == "stream") {
      rule.stream = operand();
    } else if (option == "maxlen") {
      rule.max_length = to_length(operand());
    } else if (option == "with-value") {
      rule.with_value = true;
    } else if (option != "exempt") {
      throw ConfigError(shown(option) +
                        " is none of default-ttl, max-ttl, jitter, sliding, stream, maxlen, "
                        "with-value and exempt");
    }
    if (!given.insert(option).second) throw ConfigError(option + " is given twice");
  }
  check_together(rule, given);
  return rule;
}

Clause clause_of(const ExpireRule& rule) {
  Clause words{rule.pattern};
  const auto add = [&](auto... more) { (words.emplace_back(std::move(more)), ...); };
  if (rule.default_ttl) add("default-ttl", duration_text(*rule.default_ttl));
  if (rule.max_ttl) add("max-ttl", duration_text(*rule.max_ttl));
  if (rule.jitter_percent > 0) add("jitter", fmt::format("{}%", rule.jitter_percent));
  if (rule.is_sliding) add("sliding");
  if (rule.stream) add("stream", *rule.stream);
  if (rule.max_length) add("maxlen", std::to_string(*rule.max_length));
  if (rule.with_value) add("with-value");
  if (words.size() == 1) add("exempt");
  return words;
}

}  // namespace

std::vector<ExpireRule> parse_expire_rules(std::string_view text) {
  std::vector<ExpireRule> rules;
  for (const Clause& words : split_clauses(text)) {
    if (rules.size() == kMaxRules)
      throw ConfigError(fmt::format("there may be {} rules at most", kMaxRules));
    try {
      const ExpireRule rule = parse_rule(words);
      for (const ExpireRule& earlier : rules) check_beside(rule, earlier);
      rules.push_back(rule);
    } catch (const ConfigError& error) {
      throw ConfigError(fmt::format("the rule for {}: {}", shown(words.front()), error.what()));
    }
  }
  return rules;
}

std::string format_expire_rules(const std::vector<ExpireRule>& rules) {
  std::string text;
  for (const ExpireRule& rule : rules) append_clause(text, clause_of(rule));
  return text;
}

}  // namespace mayfly
