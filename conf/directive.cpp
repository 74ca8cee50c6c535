#include "conf/directive.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <vector>

#include "protocol/ascii.hpp"

namespace mayfly {
namespace {

constexpr size_t kMaxNameSize = 64;

const std::map<std::string_view, const Directive*>& directives_by_name() {
  static const auto by_name = [] {
    std::map<std::string_view, const Directive*> result;
    for (const Directive* directive : all_directives()) {
      for (const Name& name : split_names(directive->names)) result[name.text] = directive;
    }
    return result;
  }();
  return by_name;
}

// The fewest slips that turn `from` into `to`: a byte added, dropped or replaced, or two swapped.
size_t edit_distance(std::string_view from, std::string_view to) {
  // cost[i][j] is the distance between the first i bytes of `from` and the first j of `to`.
  std::vector cost(from.size() + 1, std::vector<size_t>(to.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (size_t i = 1; i <= from.size(); ++i) {
    cost[i][0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      const size_t replaced = cost[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      cost[i][j] = std::min({replaced, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::span<const Directive* const> all_directives() {
  static const auto all = [] {
    std::vector<const Directive*> result;
    for (const DirectiveTopic& topic : directive_topics()) {
      for (const Directive& directive : topic.directives) result.push_back(&directive);
    }
    return result;
  }();
  return all;
}

const Directive* find_directive(std::string_view name) {
  if (name.size() > kMaxNameSize) return nullptr;
  const auto found = directives_by_name().find(lowercase(name));
  return found == directives_by_name().end() ? nullptr : found->second;
}

std::optional<std::string_view> nearest_directive_name(std::string_view name) {
  if (name.empty() || name.size() > kMaxNameSize) return std::nullopt;
  const std::string typed = lowercase(name);
  std::optional<std::string_view> nearest;
  size_t distance_to_beat = 2 + typed.size() / 7;
  for (const auto& [candidate, directive] : directives_by_name()) {
    const size_t distance = edit_distance(typed, candidate);
    if (distance < std::min(distance_to_beat, typed.size())) {
      nearest = candidate;
      distance_to_beat = distance;
    }
  }
  return nearest;
}

}  // namespace mayfly
