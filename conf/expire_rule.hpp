// A rule of the `expire-rule` directive: a pattern, and what holds for the keys that match it.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mayfly {

struct ExpireRule {
  std::string pattern;
  std::optional<std::chrono::milliseconds> default_ttl;
  std::optional<std::chrono::milliseconds> max_ttl;
  int64_t jitter_percent = 0;
  bool is_sliding = false;
  std::optional<std::string> stream;
  std::optional<uint64_t> max_length;
  bool with_value = false;

  bool operator==(const ExpireRule&) const = default;
};

// The text has a clause for each rule, as split_clauses() reads them. Throws ConfigError.
std::vector<ExpireRule> parse_expire_rules(std::string_view text);
std::string format_expire_rules(const std::vector<ExpireRule>& rules);

}  // namespace mayfly
