#include "support/workload/comparison.hpp"

#include <algorithm>
#include <map>

#include "protocol/numbers.hpp"

namespace mayfly::test {
namespace {

bool elementwise(Comparison comparison, const Replies& replies) {
  return same_type(replies) &&
         std::equal(replies.actual.elements.begin(), replies.actual.elements.end(),
                    replies.expected.elements.begin(), replies.expected.elements.end(),
                    [&](const RespValue& actual, const RespValue& expected) {
                      return agree(comparison, {actual, expected, replies.skew});
                    });
}

template <typename Unit>
bool close(const Replies& replies) {
  if (replies.expected.is_aggregate()) return elementwise(close<Unit>, replies);
  if (identical(replies)) return true;
  if (!same_type(replies) || replies.expected.type != RespValue::Type::Integer) return false;
  const Unit actual{replies.actual.integer()};
  const Unit expected{replies.expected.integer()};
  if (std::min(actual, expected) < Unit::zero()) return false;
  // The time left until a fixed deadline is not itself fixed, but lies decades short of it.
  const Unit past_start = expected - kFixedDeadlinesStart;
  if (past_start >= Unit::zero() && past_start < std::chrono::hours(1)) return false;
  // Setting the deadline and reading it each add a skew.
  return std::chrono::abs(actual - expected) <= std::chrono::ceil<Unit>(2 * replies.skew);
}

}  // namespace

bool agree(Comparison comparison, const Replies& replies) {
  return replies.expected.is_error() ? identical(replies) : comparison(replies);
}

bool identical(const Replies& replies) {
  return replies.actual == replies.expected;
}

bool unordered(const Replies& replies) {
  return same_type(replies) && replies.actual.text == replies.expected.text &&
         std::is_permutation(replies.actual.elements.begin(), replies.actual.elements.end(),
                             replies.expected.elements.begin(), replies.expected.elements.end());
}

bool unordered_pairs(const Replies& replies) {
  const auto pairs_of = [](const RespValue& map) {
    std::multimap<std::string_view, std::string_view> pairs;
    for (std::size_t i = 1; i < map.elements.size(); i += 2) {
      pairs.emplace(map.elements[i - 1].text, map.elements[i].text);
    }
    return pairs;
  };
  return same_shape(replies) && pairs_of(replies.actual) == pairs_of(replies.expected);
}

bool same_numbers(const Replies& replies) {
  constexpr std::size_t kFullPrecision = 16;
  if (replies.expected.is_aggregate()) return elementwise(same_numbers, replies);
  const auto number = parse_double(replies.expected.text);
  return identical(replies) ||
         (same_type(replies) && replies.expected.text.size() > kFullPrecision && number &&
          number == parse_double(replies.actual.text));
}

bool same_type(const Replies& replies) {
  return replies.actual.type == replies.expected.type;
}

bool same_shape(const Replies& replies) {
  return elementwise(same_shape, replies);
}

bool same_scan(const Replies& replies) {
  if (!elementwise(same_type, replies) || replies.actual.elements.size() != 2) return false;
  const bool finished =
      replies.actual.elements[0].text == "0" && replies.expected.elements[0].text == "0";
  return !finished || elementwise(unordered, replies);
}

bool close_seconds(const Replies& replies) {
  return close<std::chrono::seconds>(replies);
}

bool close_milliseconds(const Replies& replies) {
  return close<std::chrono::milliseconds>(replies);
}

}  // namespace mayfly::test
