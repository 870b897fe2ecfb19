#include "lib/stats/statistics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace ccsflow::bio {

double area_under_curve(const ScoreCounts& counts) {
  double negatives = 0;
  double positives = 0;
  double ordered = 0;
  for (const auto& [score, count] : counts) {
    ordered += count[1] * (negatives + count[0] / 2);
    negatives += count[0];
    positives += count[1];
  }
  return ordered / (negatives * positives);
}

double pearson(const Pairs& pairs) {
  std::array<double, 2> sums{};
  for (const auto& [x, y] : pairs) {
    sums[0] += x;
    sums[1] += y;
  }
  const auto count = static_cast<double>(pairs.size());
  double xx = 0;
  double yy = 0;
  double xy = 0;
  for (const auto& pair : pairs) {
    const double x = pair[0] - sums[0] / count;
    const double y = pair[1] - sums[1] / count;
    xx += x * x;
    yy += y * y;
    xy += x * y;
  }
  return xy / std::sqrt(xx * yy);
}

double spearman(Pairs pairs) {
  for (const std::size_t side : {0U, 1U}) {
    // Frequencies take few distinct values, so counting them is far cheaper than sorting.
    std::unordered_map<float, double> ranks;
    for (const auto& pair : pairs) ++ranks[pair[side]];
    double below = 0;
    for (const auto& [value, count] : std::map<float, double>(ranks.begin(), ranks.end())) {
      ranks[value] = below + count / 2;
      below += count;
    }
    for (auto& pair : pairs) pair[side] = static_cast<float>(ranks[pair[side]]);
  }
  return pearson(pairs);
}

double root_mean_square_error(const Pairs& pairs) {
  double sum = 0;
  for (const auto& [x, y] : pairs) sum += std::pow(double{x} - y, 2);
  return std::sqrt(sum / static_cast<double>(pairs.size()));
}

double quantile(std::span<const double> sorted, double share) {
  if (sorted.empty()) return NAN;
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   place - static_cast<double>(below));
}

std::string decimal(double value) {
  return std::isfinite(value) ? fmt::format("{:.4f}", value) : "NA";
}

}  // namespace ccsflow::bio
