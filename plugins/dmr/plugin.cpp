#include <algorithm>
#include <cmath>

#include "dmr/regions.hpp"
#include "dmr/search_stages.hpp"
#include "dmr/wald_test.hpp"
#include "lib/genome/genome_scan.hpp"
#include "lib/genome/reference.hpp"
#include "lib/stage/interfaces.hpp"

namespace ccsflow::dmr {
namespace {

using namespace bio;

/// Sorts the significant sites by p-value and gives them Benjamini and Hochberg's FDR over all
/// tests.
void add_fdr(std::vector<SiteTest>& significant, std::vector<double> other_ps) {
  sort_by_significance(significant);
  std::ranges::sort(other_ps);
  const std::size_t tests = significant.size() + other_ps.size();
  double bound = 1;
  for (std::size_t rank = tests; rank > 0; --rank) {
    const bool listed = rank <= significant.size();
    const double p = listed ? significant[rank - 1].p : other_ps[rank - 1 - significant.size()];
    bound = std::min(bound, p * static_cast<double>(tests) / static_cast<double>(rank));
    if (listed) significant[rank - 1].fdr = bound;
  }
}

void call(const Context& context) {
  const RegionRules rules = region_rules(context);
  const WaldTest wald(paired_sites_of(context), static_cast<std::uint32_t>(context.integer("span")),
                      context.threads());
  std::size_t tests = 0;
  for (const Segment& segment : wald.segments()) tests += segment.sites.size();

  std::vector<SiteTest> significant;
  std::vector<double> other_ps;
  other_ps.reserve(tests);
  std::vector<Region> regions;
  for (std::size_t segment = 0; segment < wald.segments().size(); ++segment) {
    const std::vector<SiteTest> sites = wald.test(segment);
    for (const SiteTest& site : sites) {
      if (site.p < rules.p_threshold) {
        significant.push_back(site);
      } else {
        other_ps.push_back(site.p);
      }
    }
    std::ranges::copy(find_regions(sites, rules), std::back_inserter(regions));
    const std::size_t done = significant.size() + other_ps.size();
    context.progress(
        static_cast<double>(done) / static_cast<double>(std::max<std::size_t>(tests, 1)), done,
        "CpGs");
  }
  add_fdr(significant, std::move(other_ps));
  context.metric("tested CpGs", tests);
  context.metric("regions", regions.size());
  write_site_table(context.output("dml"), wald.segments(), significant);
  write_region_table(context.output("dmr"), wald.segments(), std::move(regions));
}

/// In a genome with Roman numerals, as yeast has, X is the tenth autosome.
bool x_is_a_numeral(const Context& context) {
  bool found = false;
  if (!context.optional_input("reference")) return found;
  scan_genome(context, [&](const std::string& name, std::int64_t) {
    return !(found = without_chr(name) == "IX");
  });
  return found;
}

void filter(const Context& context) {
  const double cutoff = context.number("min_difference");
  const bool keeps_x = x_is_a_numeral(context);
  std::vector<DssRegionRow> kept;
  std::uint64_t not_autosomal = 0;
  for (DssRegionRow& row : read_table<DssRegionRow>(context.input("dmr"))) {
    if (std::abs(row.difference) <= cutoff) continue;
    if (is_sex_or_mitochondrial(row.chrom) && !(keeps_x && without_chr(row.chrom) == "X")) {
      ++not_autosomal;
      continue;
    }
    ++row.last;  // BED's end is exclusive
    kept.push_back(std::move(row));
  }
  write_table(context.output("bed"), kept, TableHeader::kNone);
  context.metric("regions", kept.size());
  context.metric("left out on X, Y and M", not_autosomal);
}

}  // namespace

CCSFLOW_PLUGIN(
    "Allele-specific methylation, from single molecules and by DSS's method",
    with_methods(
        dmr_stage("Test each CpG for a difference between two groups, and join them into regions",
                  {}, call),
        "The counts of the two haplotypes were compared by DSS's smoothed Wald test, as "
        "implemented in ccsflow."),
    search_stage(), confident_stage(),
    Stage{.name = "filter",
          .help = "Keep the autosomal regions with a large difference, as BED",
          .inputs = {file("dmr", "A callDMR table"),
                     optional_file("reference", "The genome, to tell if X is a numeral")},
          .parameters = {number("min_difference", "0.2", "The difference must be above this", "0",
                                "1")},
          .outputs = {{"bed", "callDMR.autosomes_cf{min_difference}.bed",
                       "The table's columns, with the end exclusive"}},
          .run = filter,
          .methods = "Those regions were filtered by their difference, on the autosomes."})

}  // namespace ccsflow::dmr
