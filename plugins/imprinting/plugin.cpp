#include <algorithm>
#include <cmath>
#include <set>

#include "common/bedmethyl.hpp"
#include "common/genome_files.hpp"
#include "common/interfaces.hpp"
#include "common/reference.hpp"
#include "imprinting/intervals.hpp"

namespace ccsflow::imprinting {
namespace {

using namespace bio;

constexpr std::uint64_t kLeastCpgs = 5;

struct Tally {
  std::array<std::uint64_t, 2> cpgs{};
  std::array<std::uint64_t, 2> calls{};
  std::array<std::uint64_t, 2> methylated{};
};

/// The counts of the phase set that covers the interval best on both haplotypes.
std::pair<std::int64_t, Tally> tally(const Interval& interval,
                                     const std::vector<const Segment*>& segments) {
  std::map<std::int64_t, Tally> sets;
  for (const Segment* segment : segments) {
    auto site =
        std::ranges::lower_bound(segment->sites, interval.start, {},
                                 [](const PairedSite& s) { return std::int64_t{s.position}; });
    for (; site != segment->sites.end() && site->position < interval.end; ++site) {
      Tally& sums = sets[segment->phase_set];
      for (const std::size_t haplotype : {0U, 1U}) {
        sums.cpgs.at(haplotype) += site->total.at(haplotype) > 0 ? 1 : 0;
        sums.calls.at(haplotype) += site->total.at(haplotype);
        sums.methylated.at(haplotype) += site->methylated.at(haplotype);
      }
    }
  }
  if (sets.empty()) return {kNoPhaseSet, {}};
  return *std::ranges::max_element(
      sets, {}, [](const auto& set) { return std::ranges::min(set.second.calls); });
}

void report(const Context& context) {
  const std::vector<Interval> intervals = read_intervals(context.input("regions"));
  const std::vector<Segment> segments = read_paired_sites(
      context.input("hp1"), context.input("hp2"), context.optional_input("phase_sets"));
  std::map<std::string_view, std::vector<const Segment*>> by_contig;
  for (const Segment& segment : segments) {
    by_contig[without_chr(segment.contig)].push_back(&segment);
  }

  TextWriter out(context.output("table"));
  out.write(
      "chrom\tstart\tend\tname\torigin\tphase_set\thp1_cpgs\thp2_cpgs\thp1_calls\thp2_calls\t"
      "hp1_methylation\thp2_methylation\tdifference\n");
  std::uint64_t measured = 0;
  for (const Interval& interval : intervals) {
    const auto [set, sums] = tally(interval, by_contig[without_chr(interval.contig)]);
    out.print("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t", interval.contig, interval.start, interval.end,
              interval.name, interval.origin, phase_set_label(set), fmt::join(sums.cpgs, "\t"),
              fmt::join(sums.calls, "\t"));
    if (std::ranges::min(sums.cpgs) < kLeastCpgs) {
      out.write("NA\tNA\tNA\n");
      continue;
    }
    const double one = static_cast<double>(sums.methylated[0]) / static_cast<double>(sums.calls[0]);
    const double two = static_cast<double>(sums.methylated[1]) / static_cast<double>(sums.calls[1]);
    out.print("{:.4f}\t{:.4f}\t{:.4f}\n", one, two, std::abs(one - two));
    ++measured;
  }
  out.close();
  context.metric("intervals", intervals.size());
  context.metric("measured intervals", measured);
}

template <typename Visit>
void scan_genome(const Context& context, const Visit& visit) {
  bool more = true;
  for (const fs::path& fasta : genome_files(context.input("reference"), context.scratch())) {
    if (more) {
      scan_contigs(fasta, [&](const std::string& name, hts_pos_t length) {
        return more = visit(name, length);
      });
    }
  }
}

std::string published_list(const Context& context) {
  static const std::map<hts_pos_t, std::string> by_first_chromosome = {
      {248'956'422, "asset:imprinted_grch38"}, {248'387'328, "asset:imprinted_chm13"}};
  std::string list;
  scan_genome(context, [&](const std::string& name, hts_pos_t length) {
    if (without_chr(name) != "1") return true;
    if (by_first_chromosome.contains(length)) list = by_first_chromosome.at(length);
    return false;
  });
  return list;
}

void choose(const Context& context) {
  const fs::path reference = context.input("reference");
  const auto given = context.optional_input("regions");
  if (!given) {
    const std::string list = published_list(context);
    if (list.empty()) {
      context.note(
          "The genome is neither GRCh38 nor CHM13, so an imprinting report needs "
          "--imprinted_regions.");
    }
    return context.metric("regions", list);
  }
  std::set<std::string, std::less<>> contigs;
  for (const Interval& interval : read_intervals(*given)) {
    contigs.emplace(without_chr(interval.contig));
  }
  bool matched = false;
  scan_genome(context, [&](const std::string& name, hts_pos_t) {
    return !(matched = contigs.contains(without_chr(name)));
  });
  if (!matched) reject(*given, "none of its intervals is on a contig of {}", reference.string());
  context.metric("regions", given->string());
}

}  // namespace

CCSFLOW_PLUGIN(
    "Haplotype methylation of imprinted intervals",
    Stage{.name = "report",
          .help = "Give each interval's methylation on each haplotype, and the difference",
          .inputs = {file("hp1", "Count-mode bedMethyl of haplotype 1"),
                     file("hp2", "The same for haplotype 2"),
                     file("regions", "BED, or a published table of imprinted intervals"),
                     kPhaseSetsInput},
          .outputs = {{"table", "imprinting.tsv", "One row for each interval"}},
          .run = report},
    Stage{.name = "choose",
          .help = "Check a list of intervals against a genome, or pick the published one for it",
          .inputs = {kReferenceInput, optional_file("regions", "BED, or a published table")},
          .run = choose})

}  // namespace ccsflow::imprinting
