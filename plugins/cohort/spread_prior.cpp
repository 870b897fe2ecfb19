#include "cohort/spread_prior.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ccsflow::cohort {
namespace {

using Grid = std::array<double, SpreadPrior::kSteps>;

const Grid& grid_variances() {
  static const Grid variances = [] {
    constexpr double kMinSpread = 0.015;
    Grid grid;
    for (std::size_t step = 0; step < grid.size(); ++step) {
      grid[step] = kMinSpread * kMinSpread * std::exp2(static_cast<double>(step) / 2);
    }
    return grid;
  }();
  return variances;
}

/// Scaled so that the largest is 1.
Grid likelihoods_of(const Residuals& residuals) {
  constexpr double kMaxDegrees = 50;  // more would pin t between two steps of the grid
  const double degrees = std::min(residuals.degrees, kMaxDegrees);
  Grid values = grid_variances();
  for (double& value : values) {
    const double variance = residuals.sampling + value;
    value = -degrees / 2 * (std::log(variance) + residuals.variance / variance);
  }
  const double largest = std::ranges::max(values);
  for (double& value : values) value = std::exp(value - largest);
  return values;
}

double dot(const Grid& a, const Grid& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

SpreadPrior SpreadPrior::fit(const std::vector<Residuals>& windows, double imagined) {
  constexpr std::size_t kEnoughWindows = 20'000;
  constexpr int kRounds = 100;
  std::vector<Grid> likelihoods;
  for (std::size_t i = 0; i < windows.size(); i += 1 + windows.size() / kEnoughWindows) {
    likelihoods.push_back(likelihoods_of(windows[i]));
  }
  SpreadPrior prior;
  prior.weights.fill(1.0 / kSteps);
  for (int round = 0; round < kRounds; ++round) {
    Grid counts;
    counts.fill(imagined / kSteps);
    for (const Grid& likelihood : likelihoods) {
      const double scale = 1 / dot(prior.weights, likelihood);
      for (std::size_t step = 0; step < kSteps; ++step) {
        counts[step] += prior.weights[step] * likelihood[step] * scale;
      }
    }
    for (std::size_t step = 0; step < kSteps; ++step) {
      prior.weights[step] = counts[step] / (static_cast<double>(likelihoods.size()) + imagined);
    }
  }
  return prior;
}

double SpreadPrior::p(const Estimate& estimate, const Residuals& residuals) const {
  const Grid likelihood = likelihoods_of(residuals);
  double sum = 0;
  for (std::size_t step = 0; step < kSteps; ++step) {
    const double variance = estimate.sampling + estimate.spread_share * grid_variances()[step];
    sum += weights[step] * likelihood[step] *
           std::erfc(std::abs(estimate.value) / std::sqrt(2 * variance));
  }
  return sum / dot(weights, likelihood);
}

}  // namespace ccsflow::cohort
