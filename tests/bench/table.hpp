// The Markdown table of results, printed a row at a time.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mayfly::bench {

// Mayfly comes first, and the others are its peers.
inline constexpr std::array<std::string_view, 3> kServerNames{"Mayfly", "Redis", "Valkey"};

// Figures are costs, where less is better, unless their target is AtLeast.
struct Target {
  enum class Kind { None, TimesBetter, AtMost, AtLeast };

  Kind kind = Kind::None;
  double bound = 0;
};

// Against the better peer, in the same run.
constexpr Target times_better(double ratio) {
  return {Target::Kind::TimesBetter, ratio};
}
constexpr Target at_most(double figure) {
  return {Target::Kind::AtMost, figure};
}
constexpr Target at_least(double figure) {
  return {Target::Kind::AtLeast, figure};
}

struct Metric {
  std::string name;
  std::string_view unit;
  Target target;
};

struct Sample {
  double figure;
  std::string detail;
};

// Each server's samples, one a round. None if it did not run, or lacks the command.
using Samples = std::array<std::vector<Sample>, kServerNames.size()>;

// The middle sample; of two, the one with the larger figure.
std::optional<Sample> median(std::vector<Sample> samples);

void print_header();
void print_row(const Metric& metric, const Samples& samples);

}  // namespace mayfly::bench
