#include "snv/strand_errors.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ccsflow::snv {
namespace {

constexpr double kErrorShape = 0.5;  // a long tail
constexpr double kBalanceShape = 20;
constexpr double kLeastRate = 0.002;
constexpr double kGreatestRate = 0.2;

/// log10 of the chance of one order of hits and misses, at a rate drawn from Beta(a, b).
double beta_binomial(int hits, int misses, double a, double b) {
  const auto log_beta = [](double x, double y) {
    return std::lgamma(x) + std::lgamma(y) - std::lgamma(x + y);
  };
  return (log_beta(hits + a, misses + b) - log_beta(a, b)) / std::numbers::ln10;
}

}  // namespace

Genotype genotype_by_strand(const StrandDepths& depths, double mismatch_rate) {
  const double rate = std::clamp(mismatch_rate, kLeastRate, kGreatestRate);
  return likeliest_genotype(static_cast<int>(depths[0].size()), [&](int first, int second) {
    double score = 0;
    for (const std::vector<int>& strand : depths) {
      const int ones = strand[static_cast<std::size_t>(first)];
      const int others = first == second ? 0 : strand[static_cast<std::size_t>(second)];
      if (first != second) score += beta_binomial(ones, others, kBalanceShape, kBalanceShape);
      for (int allele = 0; allele < std::ssize(strand); ++allele) {
        if (allele == first || allele == second) continue;
        score += beta_binomial(strand[static_cast<std::size_t>(allele)], ones + others, kErrorShape,
                               kErrorShape * (1 - rate) / rate);
      }
    }
    return score;
  });
}

}  // namespace ccsflow::snv
