// Finds the first rule whose pattern matches a key.
//
// This runs for nearly every command, and most patterns are a prefix and a star. So each has a
// sieve: the bytes that it fixes among a name's first eight and last eight. One compare of each
// rules out almost every rule that does not match, and the rest of a plain prefix needs no glob
// matching.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "conf/expire_rule.hpp"

namespace mayfly {

class RuleSet {
 public:
  RuleSet() = default;
  explicit RuleSet(std::vector<ExpireRule> rules);

  const std::vector<ExpireRule>& all() const { return rules_; }

  // Null if none matches, and for a stream that a rule names.
  const ExpireRule* match(std::string_view name) const;

  bool is_stream(std::string_view name) const;
  size_t stream_count() const { return streams_.size(); }

 private:
  // A name's first and last eight bytes, padded with zeros in the middle.
  struct Ends {
    uint64_t head = 0;
    uint64_t tail = 0;

    static Ends of(std::string_view head_bytes, std::string_view tail_bytes);
  };

  struct Sieve {
    explicit Sieve(std::string_view pattern);

    Ends mask;
    Ends bits;
    size_t prefix_size = 0;
    bool is_prefix_and_star = false;
  };

  std::vector<ExpireRule> rules_;
  std::vector<Sieve> sieves_;  // One for each rule.
  std::vector<std::string> streams_;
};

}  // namespace mayfly
