#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/workload/family.hpp"

namespace mayfly::test {

struct Step {
  Request request;
  Comparison comparison = identical;
};

// Runs a request on a server or an engine, and returns its reply.
using Execute = std::function<RespValue(const Request&)>;

// How the data of two servers differ.
struct Difference {
  std::string key;
  std::string description;
};

// Whether requests may use the commands that only Mayfly has.
enum class Dialect { Redis, Mayfly };

// An endless stream of random requests from every family. Most are valid. What they do to the data
// does not depend on when they run, as long as the clock shows a date in this century.
class Workload {
 public:
  explicit Workload(std::uint64_t seed, Dialect dialect = Dialect::Redis);

  // At least `count` further steps.
  std::vector<Step> next(std::size_t count);

  // Compares the keys, types, values and deadlines of all databases, and leaves the last selected.
  // `skew` is as in Replies.
  std::optional<Difference> compare_data(const Execute& actual, const Execute& expected,
                                         std::chrono::milliseconds skew) const;

  const std::vector<Rule>& rules() const { return rules_; }

 private:
  void damage(Request& request);

  Dice dice_;
  std::vector<Rule> rules_;
  std::vector<Reader> readers_;
  std::vector<Grammar::Production> productions_;  // One for each rule.
  std::vector<std::size_t> tickets_;              // Each rule's index, as often as its weight says.
};

}  // namespace mayfly::test
