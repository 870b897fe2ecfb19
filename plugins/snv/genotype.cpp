#include "snv/genotype.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace ccsflow::snv {
namespace {

constexpr double kHeterozygosity = 1e-3;
constexpr int kLeastQuality = 3;
// Base qualities know nothing of misplaced reads, so no read is trusted further than this.
constexpr int kGreatestQuality = 30;
constexpr double kMostPhred = 99;

/// log10 of the chance of a read's allele, by its quality and the genotype's copies of that allele.
const auto kLikelihoods = [] {
  std::array<std::array<double, 3>, kGreatestQuality + 1> table{};
  for (std::size_t quality = 0; quality < table.size(); ++quality) {
    const double error = std::pow(10, -static_cast<double>(quality) / 10);
    table.at(quality) = {std::log10(error / 3), std::log10((1 - error) / 2 + error / 6),
                         std::log10(1 - error)};
  }
  return table;
}();

double log_prior(int first, int second) {
  if (second == 0) return 0;
  return std::log10(first == 0        ? kHeterozygosity
                    : first == second ? kHeterozygosity / 2
                                      : kHeterozygosity * kHeterozygosity);
}

}  // namespace

Genotype likeliest_genotype(int allele_count, const std::function<double(int, int)>& likelihood) {
  std::vector<std::pair<double, std::array<int, 2>>> scored;
  for (int second = 0; second < allele_count; ++second) {
    for (int first = 0; first <= second; ++first) {
      scored.push_back({log_prior(first, second) + likelihood(first, second), {first, second}});
    }
  }
  const auto best = std::ranges::max_element(scored);
  double others = 0;
  for (const auto& entry : scored) {
    if (&entry != &*best) others += std::pow(10, entry.first - best->first);
  }
  const double total = std::log10(1 + others);
  return {best->second, -10 * (scored[0].first - best->first - total),
          static_cast<int>(std::min(kMostPhred, -10 * (std::log10(others) - total)))};
}

Genotype best_genotype(std::span<const bio::Observation> observations, int allele_count) {
  return likeliest_genotype(allele_count, [&](int first, int second) {
    double score = 0;
    for (const bio::Observation& read : observations) {
      const auto copies = static_cast<std::size_t>(read.allele == first) +
                          static_cast<std::size_t>(read.allele == second);
      score += kLikelihoods[static_cast<std::size_t>(
          std::clamp(read.quality, kLeastQuality, kGreatestQuality))][copies];
    }
    return score;
  });
}

}  // namespace ccsflow::snv
