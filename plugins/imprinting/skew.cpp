#include "imprinting/skew.hpp"

namespace ccsflow::imprinting {
namespace {

/// `share` is that of the votes for the haplotype that is more often inactive.
double log_likelihood(const std::vector<IslandVotes>& islands, double share) {
  constexpr double kSwitchesPerBase = 1e-7;
  double total = 0;
  double first_leads = 0.5;  // the chance that this is haplotype 1, given the islands so far
  for (const IslandVotes* previous = nullptr; const IslandVotes& island : islands) {
    const bool continues = previous && previous->phase_set == island.phase_set;
    const double memory = continues
                              ? std::exp(-2 * kSwitchesPerBase *
                                         static_cast<double>(island.position - previous->position))
                              : 0;
    first_leads = 0.5 + (first_leads - 0.5) * memory;
    const auto [ones, twos] = island.votes;
    const double if_first = ones * std::log(share) + twos * std::log1p(-share);
    const double if_second = twos * std::log(share) + ones * std::log1p(-share);
    const double larger = std::max(if_first, if_second);
    const double first = first_leads * std::exp(if_first - larger);
    const double both = first + (1 - first_leads) * std::exp(if_second - larger);
    total += larger + std::log(both);
    first_leads = first / both;
    previous = &island;
  }
  return total;
}

}  // namespace

bio::SkewRow estimate_skew(const std::vector<IslandVotes>& islands) {
  constexpr std::int64_t kMinMolecules = 20;
  bio::SkewRow row{.islands = std::ssize(islands), .comment = "."};
  double methylated = 0;
  for (std::size_t i = 0; i < islands.size(); ++i) {
    row.phase_sets += i == 0 || islands[i].phase_set != islands[i - 1].phase_set ? 1 : 0;
    row.molecules += islands[i].votes[0] + islands[i].votes[1];
    methylated += islands[i].methylated;
  }
  if (row.molecules < kMinMolecules) {
    row.comment = "too few phased molecules over informative islands";
    return row;
  }
  // Half of all molecules are from an inactive X, whatever the skew. So a shortfall of methylated
  // ones shows how often an inactive island is unmethylated, which makes its molecule vote wrongly.
  // Two standard errors of the shortfall are put down to chance.
  constexpr double kMinWrong = 0.02;
  const auto molecules = static_cast<double>(row.molecules);
  const double wrong =
      kMinWrong + std::max(std::abs(methylated / molecules - 0.5) - 1 / std::sqrt(molecules), 0.0);

  constexpr int kSteps = 500;
  const auto skew_at = [](std::ptrdiff_t step) {
    return 0.5 + 0.5 * static_cast<double>(step) / kSteps;
  };
  std::vector<double> curve;
  for (int step = 0; step <= kSteps; ++step) {
    curve.push_back(log_likelihood(islands, std::lerp(wrong, 1 - wrong, skew_at(step))));
  }
  const auto best = std::ranges::max_element(curve);
  constexpr double kHalfChiSquared95 = 1.92;
  const auto plausible = [&](double value) { return value >= *best - kHalfChiSquared95; };
  row.skew = skew_at(best - curve.begin());
  row.skew_low = skew_at(std::ranges::find_if(curve, plausible) - curve.begin());
  row.skew_high = skew_at(curve.rend() - std::find_if(curve.rbegin(), curve.rend(), plausible) - 1);
  // The curve is flat near a half, where chance alone can only push the peak upwards.
  constexpr double kNearlyBalanced = 0.65;
  if (plausible(curve.front()) && row.skew_high <= kNearlyBalanced) row.skew = 0.5;
  return row;
}

}  // namespace ccsflow::imprinting
