#include "server/rules/rule_set.hpp"

#include <algorithm>
#include <array>

#include "protocol/bytes.hpp"
#include "protocol/glob.hpp"

namespace mayfly {
namespace {

constexpr size_t kEndBytes = sizeof(uint64_t);
constexpr std::string_view kAllBits = "\xff\xff\xff\xff\xff\xff\xff\xff";
constexpr std::string_view kSpecial = "*?[]\\";

}  // namespace

inline RuleSet::Ends RuleSet::Ends::of(std::string_view head_bytes, std::string_view tail_bytes) {
  if (head_bytes.size() >= kEndBytes && tail_bytes.size() >= kEndBytes) [[likely]] {
    return {load<uint64_t>(head_bytes.data()),
            load<uint64_t>(&tail_bytes[tail_bytes.size() - kEndBytes])};
  }
  std::array<char, 2 * kEndBytes> bytes{};
  const size_t tail_size = std::min(tail_bytes.size(), kEndBytes);
  copy_bytes(head_bytes.substr(0, kEndBytes), bytes.data());
  copy_bytes(tail_bytes.substr(tail_bytes.size() - tail_size),
             bytes.data() + bytes.size() - tail_size);
  return {load<uint64_t>(bytes.data()), load<uint64_t>(&bytes[kEndBytes])};
}

// A class that is left open takes in the end of the pattern, so one with a class fixes no tail.
RuleSet::Sieve::Sieve(std::string_view pattern) {
  const std::string_view prefix = pattern.substr(0, pattern.find_first_of(kSpecial));
  const bool has_class = pattern.contains('[');
  const std::string_view suffix =
      has_class ? "" : pattern.substr(pattern.find_last_of(kSpecial) + 1);
  mask = Ends::of(kAllBits.substr(0, prefix.size()), kAllBits.substr(0, suffix.size()));
  bits = Ends::of(prefix, suffix);
  prefix_size = prefix.size();
  is_prefix_and_star = pattern.substr(prefix_size) == "*";
}

RuleSet::RuleSet(std::vector<ExpireRule> rules) : rules_(std::move(rules)) {
  for (const ExpireRule& rule : rules_) {
    sieves_.emplace_back(rule.pattern);
    if (rule.stream && !is_stream(*rule.stream)) streams_.push_back(*rule.stream);
  }
}

const ExpireRule* RuleSet::match(std::string_view name) const {
  const Ends ends = Ends::of(name, name);
  for (const Sieve& sieve : sieves_) {
    if ((ends.head & sieve.mask.head) != sieve.bits.head) continue;
    if ((ends.tail & sieve.mask.tail) != sieve.bits.tail || name.size() < sieve.prefix_size)
      continue;
    const ExpireRule& rule = rules_[&sieve - sieves_.data()];
    const size_t size = sieve.prefix_size;
    if (size > kEndBytes && !same_bytes({name.data(), size}, {rule.pattern.data(), size})) continue;
    if (sieve.is_prefix_and_star ||
        glob_matches(std::string_view(rule.pattern).substr(size), name.substr(size))) {
      return is_stream(name) ? nullptr : &rule;
    }
  }
  return nullptr;
}

bool RuleSet::is_stream(std::string_view name) const {
  return std::ranges::any_of(streams_,
                             [&](std::string_view each) { return same_bytes(each, name); });
}

}  // namespace mayfly
