#include "imprinting/verdict.hpp"

namespace ccsflow::imprinting {
namespace {

using namespace bio;

constexpr int kMinMolecules = 8;
/// Between this and an abnormal verdict's p, the verdict is inconclusive.
constexpr double kSuspicious = 0.01;
/// A count with a p above this needs no explaining.
constexpr double kUnremarkable = 0.05;

bool keeps_pattern(const Mixture& mixture) {
  return mixture.is_phased() &&
         4 * mixture.breaking() <= mixture.low.total() + mixture.high.total() &&
         3 * mixture.intermediate < mixture.all.total();
}

/// The evidence for a gain, or for a loss.
struct Departure {
  bool gain;
  double p;
  double fraction;  ///< of the cells
};

/// The share of `molecules` that have changed, beyond those that break the pattern anyway.
double changed_share(int changed, int molecules, const BetaRate& breaks) {
  return std::clamp(
      (static_cast<double>(changed) / molecules - breaks.mean) / (1 - 2 * breaks.mean), 0.0, 1.0);
}

Departure from_half(const Tally& all, const BetaRate& breaks) {
  // Sequencing and alignment favour one allele a little.
  constexpr BetaRate kBalanced{0.5, 200};
  const int majority = std::max(all.methylated, all.unmethylated);
  return {all.methylated > all.unmethylated, kBalanced.upper_tail(majority, all.total()),
          std::max(2 * changed_share(majority, all.total(), breaks) - 1, 0.0)};
}

Departure from_uniform(bool gain, const Tally& tally, const BetaRate& breaks) {
  const int changed = gain ? tally.methylated : tally.unmethylated;
  return {gain, breaks.upper_tail(changed, tally.total()),
          changed_share(changed, tally.total(), breaks)};
}

void set_inconclusive(ImprintingRow& row, const char* why) {
  row.verdict = kInconclusive;
  row.comment = why;
}

}  // namespace

bool Mixture::is_phased() const {
  constexpr int kMinOnEach = 4;
  return std::min(low.total(), high.total()) >= kMinOnEach;
}

Mixture mixture_of(const std::vector<MoleculeLevel>& molecules,
                   std::optional<std::int64_t> phase_set, const CallerErrors& errors) {
  Mixture mixture;
  for (const MoleculeLevel& molecule : molecules) {
    const MoleculeClass kind = errors.classify(molecule);
    mixture.intermediate += kind == MoleculeClass::kIntermediate ? 1 : 0;
    mixture.middling += errors.is_middling(molecule) ? 1 : 0;
    if (kind != MoleculeClass::kMethylated && kind != MoleculeClass::kUnmethylated) continue;
    const auto count =
        kind == MoleculeClass::kMethylated ? &Tally::methylated : &Tally::unmethylated;
    ++(mixture.all.*count);
    if (molecule.haplotype == 0 || molecule.phase_set != phase_set) continue;
    Tally& haplotype = molecule.haplotype == 1 ? mixture.low : mixture.high;
    ++(haplotype.*count);
  }
  if (mixture.low.methylated * mixture.high.total() >
      mixture.high.methylated * mixture.low.total()) {
    std::swap(mixture.low, mixture.high);
  }
  return mixture;
}

BreakRate::BreakRate(const std::vector<Mixture>& mixtures) {
  for (const Mixture& mixture : mixtures) {
    if (!keeps_pattern(mixture)) continue;
    breaking_ += mixture.breaking();
    molecules_ += mixture.low.total() + mixture.high.total();
  }
}

BetaRate BreakRate::apart_from(const Mixture& mixture) const {
  // With no other interval, about 3% is assumed. However many there are, intervals differ.
  constexpr BetaRate kPrior{1.0 / 30, 60};
  constexpr double kMaxStrength = 80;
  const bool counted = keeps_pattern(mixture);
  const double breaking = breaking_ - (counted ? mixture.breaking() : 0);
  const double strength =
      kPrior.strength + molecules_ - (counted ? mixture.low.total() + mixture.high.total() : 0);
  constexpr double kMinRate = 0.02;
  return {std::max((kPrior.mean * kPrior.strength + breaking) / strength, kMinRate),
          std::min(strength, kMaxStrength)};
}

void judge(const Mixture& mixture, const Expectation& expected, ImprintingRow& row) {
  const Tally& all = mixture.all;
  row.molecules = all.total();
  if (all.total() > 0) {
    row.methylated_share = static_cast<double>(all.methylated) / all.total();
    const auto [low, high] = wilson_interval(all.methylated, all.total());
    row.share_low = low;
    row.share_high = high;
  }
  if (3 * mixture.intermediate >= std::max(all.total(), kMinMolecules)) {
    return set_inconclusive(row, "many molecules are partly methylated");
  }
  if (all.total() < kMinMolecules) return set_inconclusive(row, "too few molecules");

  const bool imprinted = expected.pattern == Expectation::Pattern::kImprinted;
  Departure departure = imprinted
                            ? from_half(all, expected.breaks)
                            : from_uniform(expected.pattern == Expectation::Pattern::kUnmethylated,
                                           all, expected.breaks);
  bool suspicious = departure.p < kSuspicious;
  if (imprinted && mixture.is_phased()) {
    const Departure gain = from_uniform(true, mixture.low, expected.breaks);
    const Departure loss = from_uniform(false, mixture.high, expected.breaks);
    const auto& [stronger, weaker] =
        std::minmax(gain, loss, [](const Departure& a, const Departure& b) { return a.p < b.p; });
    suspicious = stronger.p < kSuspicious;
    // Wrong tags mix both haplotypes, and a true change only one. Where both are mixed, an excess
    // of one kind of molecule has to bear the change out.
    const bool one_sided = weaker.p > kUnremarkable ||
                           (departure.p < kUnremarkable && departure.gain == stronger.gain);
    if (one_sided && stronger.p < departure.p) departure = stronger;
  }
  row.verdict_p = departure.p;

  // Whether the rarer kind could be only the molecules that break the pattern.
  const int unchanged = departure.gain ? all.unmethylated : all.methylated;
  const bool all_changed = expected.breaks.upper_tail(unchanged, all.total()) > kUnremarkable;
  if (departure.p < expected.alpha ||
      (expected.one_copy && all_changed && departure.p < kSuspicious)) {
    if (expected.variable) {
      return set_inconclusive(row, "healthy people often lack the pattern here");
    }
    // No single molecule of a half-methylated haplotype need stand out from the noise.
    if (3 * mixture.middling >= all.total()) {
      return set_inconclusive(row, "many molecules are partly methylated");
    }
    constexpr double kWhole = 0.75;
    const bool whole = all_changed && departure.fraction >= kWhole;
    row.verdict = std::string(whole ? "" : "mosaic_") + (departure.gain ? "gain" : "loss");
    row.mosaic_fraction = departure.fraction;
  } else if (suspicious) {
    set_inconclusive(row, "unusual, but within chance");
  } else if (imprinted && all_changed) {
    set_inconclusive(row, "too few molecules");
  } else {
    row.verdict = kNormal;
  }
}

}  // namespace ccsflow::imprinting
