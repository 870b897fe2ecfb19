#include "snv/haplotype_check.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "lib/phasing/solver.hpp"
#include "snv/strand_errors.hpp"
#include "snv/variant.hpp"

namespace ccsflow::snv {
namespace {

/// A likelihood ratio of 10, as log10, is the usual line for strong evidence either way.
constexpr double kStrongEvidence = 1;
/// The rates at which a true site's reads may go against their haplotype, taken as equally likely.
/// They run from the best reads up to the rate at which phasing gives a site up.
constexpr std::array kErrorRates = {0.01, 0.05, 0.1, 0.2};
constexpr double kKnownHaplotypeLogOdds = 2;  // as for tagging a read

/// A site's reads whose haplotype is known in one block.
struct AlleleTable {
  std::array<std::array<int, 2>, 2> by_haplotype{};
  std::array<std::array<int, 2>, 2> by_strand{};
};

/// log10 of the likelihood ratio for a true site.
double evidence_of(const AlleleTable& table) {
  const auto& [first, second] = table.by_haplotype;
  const int cis = first[0] + second[1];
  const int trans = first[1] + second[0];
  // Either haplotype may have the first allele.
  std::vector<double> cases;
  for (const double rate : kErrorRates) {
    cases.push_back(cis * std::log10(1 - rate) + trans * std::log10(rate));
    cases.push_back(trans * std::log10(1 - rate) + cis * std::log10(rate));
  }
  const double top = std::ranges::max(cases);
  double sum = 0;
  for (const double likelihood : cases) sum += std::pow(10, likelihood - top);
  double evidence = top + std::log10(sum / static_cast<double>(cases.size()));
  for (const auto& strand : table.by_strand) {
    evidence -= log_beta_binomial(strand[0], strand[1], 1, 1);
  }
  return evidence;
}

/// Each site's evidence, with the reads' haplotypes taken from the phased sites that are not near
/// it.
std::vector<double> evidence_by_site(const std::vector<hts_pos_t>& positions,
                                     const StrandedFragments& reads,
                                     const std::vector<bio::SitePhase>& phases) {
  const auto for_first_haplotype = [&](const bio::Vote& vote) -> double {
    return phases[vote.site].swapped ? -vote.log_odds : vote.log_odds;
  };
  std::vector<std::map<std::uint32_t, AlleleTable>> tables(positions.size());
  for (std::size_t read = 0; read < reads.fragments.size(); ++read) {
    const bio::Fragment& votes = reads.fragments[read];
    std::map<std::uint32_t, double>
        scores;  // by block, from all but the votes near the present one
    const auto count = [&](const bio::Vote& vote, int times) {
      if (phases[vote.site].phased) {
        scores[phases[vote.site].block] += times * for_first_haplotype(vote);
      }
    };
    for (const bio::Vote& vote : votes) count(vote, 1);
    auto near_begin = votes.begin();
    auto near_end = votes.begin();
    for (const bio::Vote& vote : votes) {
      const hts_pos_t here = positions[vote.site];
      while (near_end != votes.end() && positions[near_end->site] <= here + kErrorReach) {
        count(*near_end++, -1);
      }
      while (positions[near_begin->site] < here - kErrorReach) count(*near_begin++, 1);
      const auto best = std::ranges::max_element(
          scores, {}, [](const auto& entry) { return std::abs(entry.second); });
      if (best == scores.end() || std::abs(best->second) < kKnownHaplotypeLogOdds) continue;
      AlleleTable& table = tables[vote.site][best->first];
      const std::size_t allele = vote.log_odds > 0 ? 0 : 1;
      ++table.by_haplotype.at(best->second > 0 ? 0 : 1).at(allele);
      ++table.by_strand.at(reads.reverse[read] ? 1 : 0).at(allele);
    }
  }
  std::vector<double> evidence(positions.size());
  for (std::size_t site = 0; site < positions.size(); ++site) {
    for (const auto& [block, table] : tables[site]) evidence[site] += evidence_of(table);
  }
  return evidence;
}

}  // namespace

std::vector<bool> discordant_sites(const std::vector<hts_pos_t>& positions,
                                   const StrandedFragments& reads) {
  std::vector<bio::SitePhase> phases = bio::solve_phase(positions.size(), reads.fragments);
  // Where there are no true sites, errors may be phased with each other. So only sites that have
  // themselves passed the test may speak against another.
  const std::vector<double> support = evidence_by_site(positions, reads, phases);
  for (std::size_t site = 0; site < phases.size(); ++site) {
    phases[site].phased = phases[site].phased && support[site] >= kStrongEvidence;
  }
  std::vector<bool> discordant;
  for (const double evidence : evidence_by_site(positions, reads, phases)) {
    discordant.push_back(evidence <= -kStrongEvidence);
  }
  return discordant;
}

}  // namespace ccsflow::snv
