#include "bench/chart.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

namespace mayfly::bench {
namespace {

constexpr std::array<std::string_view, kServerNames.size()> kColours{"#0072b2", "#d55e00",
                                                                     "#999999"};
constexpr double kPanelWidth = 300;
constexpr double kPlotLeft = 50;
constexpr double kPlotWidth = 230;
constexpr double kPlotBottom = 220;
constexpr double kPlotHeight = 160;

// One row of the table, as a cluster of bars.
struct Cluster {
  std::string_view label;
  std::string_view row;
};

std::string text(double x, double y, std::string_view words, std::string_view style = "") {
  return fmt::format("<text x='{:.0f}' y='{:.0f}' {}>{}</text>\n", x, y, style, words);
}

std::string panel(int place, std::string_view title, std::string_view unit, std::string_view plot) {
  return fmt::format(
      "<g transform='translate({} 0)'>\n{}{}{}<path d='M{} {}h{}' stroke='#444'/>\n</g>\n",
      place * kPanelWidth, text(kPanelWidth / 2, 22, title, "font-size='14' font-weight='bold'"),
      text(kPanelWidth / 2, 38, unit), plot, kPlotLeft, kPlotBottom, kPlotWidth);
}

std::array<Sample, kServerNames.size()> medians(const Table& table, std::string_view name) {
  const auto row = std::ranges::find_if(
      table.rows(), [&](const Row& each) { return each.metric.name.starts_with(name); });
  if (row == table.rows().end() || std::ranges::any_of(row->samples, std::ranges::empty)) {
    throw std::runtime_error(fmt::format("the chart needs the row \"{}\" of every server", name));
  }
  std::array<Sample, kServerNames.size()> result;
  std::ranges::transform(row->samples, result.begin(),
                         [](const auto& rounds) { return median(rounds).value(); });
  return result;
}

std::string curves(const Table& table, std::string_view row) {
  const auto samples = medians(table, row);
  Sample::Point most{0, 1};
  for (const Sample& sample : samples) {
    for (const auto [seconds, figure] : sample.history) {
      most = {std::max(most.seconds, seconds), std::max(most.figure, figure)};
    }
  }
  const auto x_of = [&](double seconds) { return kPlotLeft + kPlotWidth * seconds / most.seconds; };
  const auto y_of = [&](double figure) { return kPlotBottom - kPlotHeight * figure / most.figure; };

  std::string plot;
  for (size_t server = samples.size(); server-- > 0;) {
    // The peers' curves coincide, so each is thinner than the one beneath it.
    plot += fmt::format("<polyline fill='none' stroke='{}' stroke-width='{}' points='",
                        kColours[server], server == 2 ? 5 : 2);
    for (const auto [seconds, figure] : samples[server].history) {
      plot += fmt::format("{:.0f},{:.0f} ", x_of(seconds), y_of(figure));
    }
    plot += "'/>\n";
  }
  for (int second = 0; second <= most.seconds; ++second) {
    plot += text(x_of(second), kPlotBottom + 16, fmt::format("{} s", second));
  }
  for (const double figure : {0.0, most.figure / 2, most.figure}) {
    plot += text(kPlotLeft - 6, y_of(figure) + 4, fmt::format("{:.0f}k", figure / 1000),
                 "text-anchor='end'");
  }
  return plot;
}

std::string bars(const Table& table, std::initializer_list<Cluster> clusters) {
  double most = 0;
  for (const Cluster& cluster : clusters) {
    for (const Sample& sample : medians(table, cluster.row)) most = std::max(most, sample.figure);
  }
  const double width = kPlotWidth / static_cast<double>(clusters.size() * (kColours.size() + 1));
  std::string plot;
  double x = kPlotLeft + width / 2;
  for (const Cluster& cluster : clusters) {
    plot += text(x + width * kColours.size() / 2, kPlotBottom + 16, cluster.label);
    const auto samples = medians(table, cluster.row);
    for (size_t server = 0; server < samples.size(); ++server, x += width) {
      const double height = kPlotHeight * samples[server].figure / most;
      plot += fmt::format("<path d='M{:.0f} {}v{:.0f}h{:.0f}V{}z' fill='{}'/>\n", x, kPlotBottom,
                          -height, width - 2, kPlotBottom, kColours[server]);
      plot += text(x + width / 2 - 1, kPlotBottom - height - 4,
                   fmt::format("{:.0f}", samples[server].figure), "font-size='10'");
    }
    x += width;
  }
  return plot;
}

std::string legend() {
  std::string keys;
  for (size_t server = 0; server < kServerNames.size(); ++server) {
    const double x = kPanelWidth + 30 + 90 * static_cast<double>(server);
    keys += fmt::format("<path d='M{} 252h12v12h-12z' fill='{}'/>\n", x, kColours[server]);
    keys += text(x + 18, 262, kServerNames[server], "text-anchor='start'");
  }
  return keys;
}

}  // namespace

std::string draw_chart(const Table& table) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {} 276' font-family='sans-serif' "
      "font-size='12' text-anchor='middle' fill='#222'>\n"
      "<rect width='100%' height='100%' fill='white'/>\n{}{}{}{}</svg>\n",
      3 * kPanelWidth,
      panel(0, "Dead keys still in memory", "100,000 fall due over 2 s, among 2M",
            curves(table, "scattered expiry")),
      panel(1, "CPU time a request", "ns; 50 connections at depth 32",
            bars(table, {{"GET", "GET, 50×32"}, {"SET EX", "SET EX, 50×32"}})),
      panel(2, "Memory overhead", "bytes beyond the data",
            bars(table, {{"key with a TTL", "overhead a key with a TTL and a 32-byte value: 3M"},
                         {"small hash", "overhead among 1M: a hash of 5"}})),
      legend());
}

}  // namespace mayfly::bench
