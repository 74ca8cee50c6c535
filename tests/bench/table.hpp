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

// For work that is bound by the kernel or by copying.
inline constexpr Target kKernelBound = times_better(0.95);

struct Metric {
  std::string name;
  std::string_view unit;
  Target target;
};

struct Sample {
  struct Point {
    double seconds;
    double figure;
  };

  double figure;
  std::string detail;
  std::vector<Point> history;  // For the chart.
};

// Each server's samples, one a round. None if it did not run, or lacks the command.
using Samples = std::array<std::vector<Sample>, kServerNames.size()>;

// The middle sample; of two, the one with the larger figure.
std::optional<Sample> median(std::vector<Sample> samples);

struct Row {
  Metric metric;
  Samples samples;

  // How many times better Mayfly is than the better peer.
  std::optional<double> advantage() const;
};

class Table {
 public:
  // Prints the header.
  Table();

  // Prints the row, and keeps it.
  void add(Row row);

  const std::vector<Row>& rows() const { return rows_; }

 private:
  std::vector<Row> rows_;
};

}  // namespace mayfly::bench
