#include "bench/table.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/format.h>

namespace mayfly::bench {
namespace {

using Kind = Target::Kind;

constexpr std::string_view kAbsent = "–";

std::string with_unit(double figure, std::string_view unit) {
  const std::string number =
      figure < 100 ? fmt::format("{:.3g}", figure) : fmt::format("{:.0f}", figure);
  return unit.empty() || unit == "%" ? number + std::string(unit)
                                     : fmt::format("{} {}", number, unit);
}

std::string describe(const std::optional<Sample>& sample, std::string_view unit) {
  if (!sample) return std::string(kAbsent);
  const std::string figure = fmt::format("**{}**", with_unit(sample->figure, unit));
  return sample->detail.empty() ? figure : fmt::format("{} ({})", figure, sample->detail);
}

std::string describe(Target target, std::string_view unit) {
  if (target.kind == Kind::None) return std::string(kAbsent);
  if (target.kind == Kind::TimesBetter) return fmt::format("{:.3g}x", target.bound);
  return (target.kind == Kind::AtMost ? "≤ " : "≥ ") + with_unit(target.bound, unit);
}

std::string_view verdict(Target target, const std::optional<Sample>& ours,
                         std::optional<double> ratio) {
  const bool relative = target.kind == Kind::TimesBetter;
  if (target.kind == Kind::None || !ours || (relative && !ratio)) return kAbsent;
  const double figure = relative ? *ratio : ours->figure;
  const bool met = target.kind == Kind::AtMost ? figure <= target.bound : figure >= target.bound;
  return met ? "yes" : "**no**";
}

}  // namespace

std::optional<Sample> median(std::vector<Sample> samples) {
  if (samples.empty()) return std::nullopt;
  std::ranges::sort(samples, {}, &Sample::figure);
  return samples[samples.size() / 2];
}

std::optional<double> Row::advantage() const {
  const std::optional<Sample> ours = median(samples.front());
  if (!ours || ours->figure <= 0) return std::nullopt;
  std::optional<double> least;
  for (size_t peer = 1; peer < samples.size(); ++peer) {
    const std::optional<Sample> theirs = median(samples[peer]);
    if (!theirs) continue;
    const double ratio = metric.target.kind == Kind::AtLeast ? ours->figure / theirs->figure
                                                             : theirs->figure / ours->figure;
    least = std::min(least.value_or(ratio), ratio);
  }
  return least;
}

Table::Table() {
  fmt::print(
      "A figure in ns is server CPU time a request. Beside it are requests a second, and the\n"
      "p50/p99/p99.9 wait. 50×32 is 50 connections at pipeline depth 32.\n\n| workload |");
  for (const std::string_view name : kServerNames) fmt::print(" {} |", name);
  fmt::print(" against the better peer | target | met |\n| --- |");
  for (size_t column = 0; column < kServerNames.size(); ++column) fmt::print(" --- |");
  fmt::print(" --- | --- | --- |\n");
  std::fflush(stdout);
}

void Table::add(Row row) {
  const auto& [metric, samples] = rows_.emplace_back(std::move(row));
  fmt::print("| {} |", metric.name);
  for (const std::vector<Sample>& rounds : samples) {
    fmt::print(" {} |", describe(median(rounds), metric.unit));
  }
  const std::optional<double> ratio = rows_.back().advantage();
  fmt::print(" {} | {} | {} |\n", ratio ? fmt::format("{:.2f}x", *ratio) : std::string(kAbsent),
             describe(metric.target, metric.unit),
             verdict(metric.target, median(samples.front()), ratio));
  std::fflush(stdout);
}

}  // namespace mayfly::bench
