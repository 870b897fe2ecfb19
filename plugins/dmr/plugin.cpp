#include <algorithm>
#include <cmath>

#include "dmr/calibrate.hpp"
#include "dmr/regions.hpp"
#include "dmr/wald_test.hpp"
#include "lib/base/parallel.hpp"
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
  const WaldTest wald(read_paired_sites(context.input("group1"), context.input("group2"),
                                        context.optional_input("phase_sets")),
                      static_cast<std::uint32_t>(context.integer("span")), context.threads());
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
  LineReader lines(context.input("dmr"));
  if (!lines.next().value_or("").starts_with("chr\tstart\tend")) {
    lines.reject_line("this is not a callDMR table");
  }
  const double cutoff = context.number("min_difference");
  TextWriter out(context.output("bed"));
  std::array<std::string_view, 8> fields;
  const bool keeps_x = x_is_a_numeral(context);
  std::uint64_t kept = 0;
  std::uint64_t not_autosomal = 0;
  while (const auto line = lines.next()) {
    const bool whole = split_fields(*line, fields) == fields.size();
    const auto last = parse_number<std::int64_t>(fields[2]);
    const auto difference = parse_number<double>(fields[7]);
    if (!whole || !last || !difference) lines.reject_line("this is not a row of a callDMR table");
    if (std::abs(*difference) <= cutoff) continue;
    if (is_sex_or_mitochondrial(fields[0]) && !(keeps_x && without_chr(fields[0]) == "X")) {
      ++not_autosomal;
      continue;
    }
    out.print("{}\t{}\t{}\t{}\n", fields[0], fields[1], *last + 1,
              line->substr(static_cast<std::size_t>(fields[3].data() - line->data())));
    ++kept;
  }
  out.close();
  context.metric("regions", kept);
  context.metric("left out on X, Y and M", not_autosomal);
}

}  // namespace

CCSFLOW_PLUGIN(
    "Allele-specific methylation by DSS's method",
    with_methods(
        dmr_stage("Test each CpG for a difference between two groups, and join them into regions",
                  {}, call),
        "The counts of the two haplotypes were compared by DSS's smoothed Wald test, as "
        "implemented in ccsflow."),
    calibrate_stage(),
    Stage{.name = "filter",
          .help = "Keep the autosomal regions with a large difference, as BED",
          .inputs = {file("dmr", "A callDMR table"),
                     optional_file("reference", "The genome, to tell if X is a numeral")},
          .parameters = {number("min_difference", "0.2", "The difference must be above this", "0",
                                "1")},
          .outputs = {{"bed", "callDMR.autosomes_cf{min_difference}.bed",
                       "The table's columns, with the end exclusive"}},
          .run = filter})

}  // namespace ccsflow::dmr
