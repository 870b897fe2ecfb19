#include <algorithm>
#include <cmath>
#include <set>

#include "imprinting/stages.hpp"
#include "lib/base/text_file.hpp"
#include "lib/genome/genome_scan.hpp"
#include "lib/mods/paired_sites.hpp"
#include "lib/mods/store_builder.hpp"
#include "lib/stage/interfaces.hpp"
#include "lib/stats/read_test.hpp"
#include "lib/stats/statistics.hpp"

namespace ccsflow::imprinting {
namespace {

using namespace bio;

constexpr std::size_t kLeastCpgs = 5;
constexpr std::array kStatuses = {kAlleleSpecific, "both_methylated", "both_unmethylated",
                                  "both_intermediate", "too_little_data"};

struct Tally {
  std::set<std::uint32_t> cpgs;
  std::set<std::size_t> reads;
  std::size_t calls = 0;
  std::size_t methylated = 0;

  void add(const PlacedRead& read) {
    reads.insert(read.molecule);
    for (const PlacedCall& call : read.calls) {
      cpgs.insert(call.position);
      ++calls;
      methylated += call.methylated() ? 1 : 0;
    }
  }
  double level() const { return static_cast<double>(methylated) / static_cast<double>(calls); }
};

struct Measurement {
  std::int64_t phase_set = kNoPhaseSet;
  std::array<std::size_t, 2> cpgs{};
  std::array<std::size_t, 2> calls{};
  std::array<double, 2> levels{NAN, NAN};
  ReadTest test{};
  std::size_t all_reads = 0;
  double all_level = NAN;

  double difference() const { return std::abs(levels[0] - levels[1]); }
};

/// Uses the phase set that covers the interval best on both haplotypes.
Measurement measure(const std::vector<PlacedRead>& reads) {
  Tally all;
  std::map<std::uint32_t, std::array<Tally, 2>> sets;
  for (const PlacedRead& read : reads) {
    all.add(read);
    if (read.haplotype == 0) continue;
    sets[read.phase_set].at(read.haplotype - 1U).add(read);
  }
  Measurement result{.all_reads = all.reads.size(), .all_level = all.level()};
  if (sets.empty()) return result;
  const auto best = std::ranges::max_element(
      sets, {}, [](const auto& set) { return std::min(set.second[0].calls, set.second[1].calls); });
  const auto& [one, two] = best->second;
  result.phase_set = best->first;
  result.cpgs = {one.cpgs.size(), two.cpgs.size()};
  result.calls = {one.calls, two.calls};
  if (std::ranges::min(result.cpgs) >= kLeastCpgs) result.levels = {one.level(), two.level()};
  std::vector<ReadInRegion> tagged;
  for (const PlacedRead& placed : reads) {
    if (placed.haplotype == 0 || placed.phase_set != best->first) continue;
    tagged.push_back({placed.molecule, placed.haplotype, placed.calls});
  }
  result.test = test_reads(tagged);
  return result;
}

std::string_view status_of(const Measurement& m) {
  constexpr std::size_t kLeastReads = 3;
  const auto& [specific, methylated, unmethylated, intermediate, too_little] = kStatuses;
  if (std::isnan(m.difference()) || std::ranges::min(m.test.reads) < kLeastReads) return too_little;
  if (m.difference() >= 0.2) return m.test.p() < 0.05 ? specific : too_little;
  const double mean = (m.levels[0] + m.levels[1]) / 2;
  return mean >= 0.65 ? methylated : mean <= 0.35 ? unmethylated : intermediate;
}

std::string_view class_of(const Interval& interval) {
  return interval.studies >= 2 ? kWellCharacterized : "other";
}

void write_table(const Context& context, const std::vector<Interval>& intervals,
                 const std::vector<Measurement>& measurements) {
  const auto dmr_file = context.optional_input("dmrs");
  const std::vector<Interval> dmrs = dmr_file ? read_intervals(*dmr_file) : std::vector<Interval>{};
  const IntervalIndex index(dmrs);
  TextWriter out(context.output("table"));
  out.write(
      "chrom\tstart\tend\tname\torigin\tphase_set\thp1_cpgs\thp2_cpgs\thp1_calls\thp2_calls\t"
      "hp1_methylation\thp2_methylation\tdifference\thp1_reads\thp2_reads\tp\tstatus\tclass\t"
      "all_reads\tall_methylation\tnearest_dmr\tdmr_distance\n");
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const Interval& interval = intervals[i];
    const Measurement& m = measurements[i];
    const auto nearest = index.nearest(interval);
    out.print("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t", interval.contig, interval.start, interval.end,
              interval.name, interval.origin,
              m.phase_set == kNoPhaseSet ? "." : std::to_string(m.phase_set),
              fmt::join(m.cpgs, "\t"), fmt::join(m.calls, "\t"));
    out.print("{}\t{}\t{}\t{}\t{}\t{}\t{}\t", decimal(m.levels[0]), decimal(m.levels[1]),
              decimal(m.difference()), fmt::join(m.test.reads, "\t"),
              std::isnan(m.difference()) ? "NA" : fmt::format("{:.3g}", m.test.p()), status_of(m),
              class_of(interval));
    out.print("{}\t{}\t{}\t{}\n", m.all_reads, decimal(m.all_level),
              nearest ? dmrs[nearest->index].place() : ".",
              nearest ? std::to_string(nearest->distance) : "NA");
  }
  out.close();
}

void write_summary(const Context& context, const std::vector<Interval>& intervals,
                   const std::vector<Measurement>& measurements) {
  TextWriter out(context.output("summary"));
  out.print(
      "class\tintervals\tmeasured\tlower_quartile\tmedian_difference\tupper_quartile\t"
      "share_over_half\t{}\n",
      fmt::join(kStatuses, "\t"));
  for (const std::string_view name : {kWellCharacterized, "other"}) {
    std::size_t count = 0;
    std::vector<double> differences;
    std::map<std::string_view, std::size_t> statuses;
    for (std::size_t i = 0; i < intervals.size(); ++i) {
      if (class_of(intervals[i]) != name) continue;
      ++count;
      ++statuses[status_of(measurements[i])];
      const double difference = measurements[i].difference();
      if (!std::isnan(difference)) differences.push_back(difference);
    }
    std::ranges::sort(differences);
    out.print("{}\t{}\t{}", name, count, differences.size());
    for (const double share : {0.25, 0.5, 0.75}) {
      out.print("\t{}", decimal(quantile(differences, share)));
    }
    const auto large = differences.end() - std::ranges::upper_bound(differences, 0.5);
    out.print("\t{}",
              decimal(static_cast<double>(large) / static_cast<double>(differences.size())));
    for (const char* status : kStatuses) out.print("\t{}", statuses[status]);
    out.write("\n");
  }
  out.close();
}

void report(const Context& context) {
  const std::vector<Interval> intervals = read_intervals(context.input("regions"));
  const CallStore store = open_calls(context);
  expect_on_genome(intervals, context.input("regions"), context);
  std::vector<Measurement> measurements;
  for (const Interval& interval : intervals)
    measurements.push_back(measure(store.reads_in(interval)));
  write_table(context, intervals, measurements);
  write_summary(context, intervals, measurements);
  context.metric("intervals", intervals.size());
}

}  // namespace

Stage report_stage() {
  return {
      .name = "report",
      .help = "Give each interval's methylation on each haplotype, and its status",
      .inputs = {kCallsInput, kReferenceInput,
                 file("regions", "BED, or a published table of imprinted intervals"),
                 optional_file("dmrs", "BED of allele-specific regions, to find the nearest")},
      .parameters = {kSiteOptionsParameter},
      .outputs = {{"table", "imprinting.tsv", "One row for each interval"},
                  {"summary", "imprinting_summary.tsv", "Well-characterized and other ones"}},
      .run = report,
      .methods =
          "An imprinted interval's methylation is the methylated share of each haplotype's calls."};
}

}  // namespace ccsflow::imprinting
