#include "snv/genotype.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace ccsflow::snv {
namespace {

constexpr double kHeterozygosity = 1e-3;
constexpr int kMinQuality = 3;
// Base qualities know nothing of misplaced reads, so no read is trusted further than this.
constexpr int kMaxQuality = 30;
constexpr double kMaxPhred = 99;

/// log10 of the chance of a read's allele, by its quality and the genotype's copies of that allele.
const auto kLikelihoods = [] {
  std::array<std::array<double, 3>, kMaxQuality + 1> table{};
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

Posteriors::Posteriors(int allele_count, const std::function<double(int, int)>& likelihood) {
  for (int second = 0; second < allele_count; ++second) {
    for (int first = 0; first <= second; ++first) {
      scores_.push_back({log_prior(first, second) + likelihood(first, second), {first, second}});
    }
  }
}

Genotype Posteriors::best() const { return of(std::ranges::max(scores_).second); }

Genotype Posteriors::of(AllelePair alleles) const {
  const double top = std::ranges::max(scores_).first;
  double all = 0;
  double others = 0;
  for (const auto& [score, pair] : scores_) {
    const double weight = std::pow(10, score - top);
    all += weight;
    others += pair == alleles ? 0 : weight;
  }
  return {alleles, -10 * (scores_[0].first - top - std::log10(all)),
          static_cast<int>(std::min(kMaxPhred, -10 * std::log10(others / all)))};
}

Posteriors posteriors_by_read(std::span<const bio::Observation> observations, int allele_count) {
  const auto likelihood = [&](int first, int second) {
    double score = 0;
    for (const bio::Observation& read : observations) {
      const auto copies = static_cast<std::size_t>(read.allele == first) +
                          static_cast<std::size_t>(read.allele == second);
      score +=
          kLikelihoods[static_cast<std::size_t>(std::clamp(read.quality, kMinQuality, kMaxQuality))]
                      [copies];
    }
    return score;
  };
  return {allele_count, likelihood};
}

}  // namespace ccsflow::snv
