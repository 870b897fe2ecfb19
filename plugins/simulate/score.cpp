#include "simulate/score.hpp"

#include <algorithm>

#include "lib/base/text_file.hpp"
#include "lib/genome/intervals.hpp"
#include "lib/hts/vcf.hpp"

namespace ccsflow::simulate {
namespace {

using namespace bio;

std::ptrdiff_t count_overlapping(const std::vector<Interval>& intervals,
                                 const std::vector<Interval>& others) {
  const IntervalIndex index(others);
  return std::ranges::count_if(intervals, [&](const Interval& one) {
    return !index.overlapping(one.contig, one.start, one.end).empty();
  });
}

struct HetScore {
  std::size_t truth = 0;
  std::size_t called = 0;
  std::size_t right = 0;
  std::size_t phased = 0;
  std::size_t switches = 0;
};

HetScore score_hets(const fs::path& truth_vcf, const fs::path& called_vcf) {
  HetScore result;
  auto truth = read_het_sites(truth_vcf);
  for (const auto& [contig, sites] : truth) result.truth += sites.size();
  for (const auto& [contig, sites] : read_het_sites(called_vcf)) {
    std::map<std::int64_t, bool> swapped_so_far;
    for (const HetSite& site : sites) {
      ++result.called;
      const auto match =
          std::ranges::lower_bound(truth[contig], site.position, {}, &HetSite::position);
      if (match == truth[contig].end() || match->position != site.position ||
          !std::ranges::is_permutation(match->bases, site.bases)) {
        continue;
      }
      ++result.right;
      if (!site.phase_set) continue;
      ++result.phased;
      const bool swapped = match->bases != site.bases;
      if (std::exchange(swapped_so_far.try_emplace(*site.phase_set, swapped).first->second,
                        swapped) != swapped) {
        ++result.switches;
      }
    }
  }
  return result;
}

}  // namespace

void score(const Context& context) {
  const HetScore hets = score_hets(context.input("truth_vcf"), context.input("vcf"));
  const std::vector<Interval> planted = read_intervals(context.input("truth_regions"));
  const std::vector<Interval> called = read_intervals(context.input("regions"));
  TextWriter out(context.output("text"));
  out.print(
      "Recovered from the simulated sample:\n"
      "  heterozygous SNVs        {} of {}, with {} false\n"
      "  phased                   {}, with {} switch errors\n"
      "  allele-specific regions  {} of {} planted, with {} elsewhere\n",
      hets.right, hets.truth, hets.called - hets.right, hets.phased, hets.switches,
      count_overlapping(planted, called), planted.size(),
      std::ssize(called) - count_overlapping(called, planted));
  out.close();
}

}  // namespace ccsflow::simulate
