// Regions are picked for their differences, so their statistics are judged against those of the
// regions that the same search finds when haplotype labels are shuffled among the reads.

#include "dmr/calibrate.hpp"

#include <algorithm>
#include <cmath>

#include "dmr/phased_reads.hpp"
#include "dmr/regions.hpp"
#include "dmr/wald_test.hpp"
#include "lib/base/parallel.hpp"
#include "lib/genome/intervals.hpp"
#include "lib/mods/store_builder.hpp"
#include "lib/stage/interfaces.hpp"
#include "lib/stats/statistics.hpp"
#include "lib/tables/heading_table.hpp"

namespace ccsflow::dmr {
namespace {

using namespace bio;
using PhaseSets = std::map<std::int64_t, PhasedReads>;

struct Candidate {
  const HeadingTable::Row* row;
  std::int64_t first;
  std::int64_t last;
  ReadTest test{};
  double p = 1;
  double q = 1;
};

/// A small genome gives few chance regions in one shuffle, and can afford many.
std::size_t shuffles_for(const Context& context, const CallStore& store) {
  if (context.integer("shuffles") > 0) return static_cast<std::size_t>(context.integer("shuffles"));
  double bases = 0;
  if (const auto sets = context.optional_input("phase_sets")) {
    for (const Interval& set : read_intervals(*sets)) {
      bases += static_cast<double>(set.end - set.start);
    }
  } else {
    for (const StoredContig& contig : store.contigs()) bases += static_cast<double>(contig.length);
  }
  return static_cast<std::size_t>(std::clamp(4e7 / (bases + 1), 20.0, 200.0));
}

PhaseSets read_phase_sets(const CallStore& store, const StoredContig& contig) {
  PhaseSets sets;
  store.for_each_read(contig, [&](const PlacedRead& read) {
    if (read.haplotype != 0) sets[read.phase_set].add(std::to_string(read.molecule), read);
  });
  for (auto& [name, set] : sets) set.close();
  return sets;
}

/// The |z| of each region that one shuffle of a contig gives.
std::vector<double> chance_statistics(const PhaseSets& sets, const RegionRules& rules,
                                      std::uint32_t span, std::mt19937_64 random) {
  std::vector<Labels> labels;
  std::vector<Segment> segments;
  for (const auto& [name, set] : sets) {
    segments.push_back({"", name, set.sites(labels.emplace_back(set.shuffled_labels(random)))});
  }
  const WaldTest wald(std::move(segments), span, 1, tabulated_dispersion);
  std::vector<double> statistics;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const PhasedReads& set = sets.at(wald.segments()[i].phase_set);
    for (const Region& region : find_regions(wald.test(i), rules)) {
      statistics.push_back(std::abs(set.test(labels[i], region.first, region.last).z));
    }
  }
  return statistics;
}

/// A region that names no set belongs to the one with most reads there.
void test_candidate(Candidate& candidate, const PhaseSets& sets, const std::string& label) {
  const auto size = [](const ReadTest& test) { return test.reads[0] + test.reads[1]; };
  const auto named = parse_number<std::int64_t>(label);
  for (const auto& [name, set] : sets) {
    if (named && name != *named) continue;
    const ReadTest test = set.test(set.labels(), candidate.first, candidate.last);
    if (size(test) > size(candidate.test)) candidate.test = test;
  }
}

/// Sorts the candidates, strongest first. A shuffle that finds nothing counts as a weak region, so
/// that p has a floor even where chance regions are rare.
void add_p_and_q(std::vector<Candidate>& candidates, std::vector<double> chance,
                 std::size_t shuffles) {
  constexpr double kRounding = 1e-9;
  std::ranges::sort(chance);
  std::ranges::stable_sort(candidates, {}, [](const Candidate& c) { return -std::abs(c.test.z); });
  const auto draws = static_cast<double>(std::max(chance.size(), shuffles));
  double bound = 1;
  for (std::size_t rank = candidates.size(); rank > 0; --rank) {
    Candidate& candidate = candidates[rank - 1];
    const double z = std::abs(candidate.test.z);
    const auto as_strong = chance.end() - std::ranges::lower_bound(chance, z - kRounding);
    candidate.p = std::max(static_cast<double>(as_strong + 1) / (draws + 1),
                           // Without chance regions to compare with, few reads still prove little.
                           candidate.test.p());
    bound = std::min(
        bound, candidate.p * static_cast<double>(candidates.size()) / static_cast<double>(rank));
    candidate.q = bound;
  }
}

void write_candidate(TextWriter& out, const HeadingTable& table, const Candidate& candidate) {
  const auto& row = *candidate.row;
  out.print("{}\t{}\t{}\t{}\t{}", table.text(row, "chr"), candidate.first, candidate.last + 1,
            table.text(row, "length"), table.text(row, "nCG"));
  for (const char* column : {"meanMethy1", "meanMethy2", "diff.Methy", "areaStat"}) {
    out.print("\t{}", decimal(table.number(row, column)));
  }
  out.print("\t{}\t{}\t{}\t{:.3f}\t{:.4g}\t{:.4g}\n", table.text(row, "phase_set"),
            candidate.test.reads[0], candidate.test.reads[1], candidate.test.z, candidate.p,
            candidate.q);
}

void write_results(const Context& context, const HeadingTable& table,
                   std::vector<Candidate> candidates) {
  TextWriter all(context.output("table"));
  all.write(
      "chrom\tstart\tend\tlength\tcpgs\thp1_methylation\thp2_methylation\tdifference\tarea\t"
      "phase_set\thp1_reads\thp2_reads\tz\tp\tq\n");
  for (const Candidate& candidate : candidates) write_candidate(all, table, candidate);
  all.close();
  std::erase_if(candidates,
                [fdr = context.number("fdr")](const Candidate& c) { return c.q > fdr; });
  std::ranges::sort(candidates, {}, [&](const Candidate& c) {
    return std::pair<const std::string&, std::int64_t>(table.text(*c.row, "chr"), c.first);
  });
  TextWriter confident(context.output("confident"));
  for (const Candidate& candidate : candidates) write_candidate(confident, table, candidate);
  confident.close();
  context.metric("confident regions", candidates.size());
}

void calibrate(const Context& context) {
  const HeadingTable table(context.input("dmr"));
  std::vector<Candidate> candidates;
  std::map<std::string, std::vector<std::size_t>> by_contig;
  for (const auto& row : table.rows()) {
    by_contig[table.text(row, "chr")].push_back(candidates.size());
    candidates.push_back({&row, table.integer(row, "start"), table.integer(row, "end")});
  }
  const RegionRules rules = region_rules(context);
  const auto span = static_cast<std::uint32_t>(context.integer("span"));
  const auto seed = static_cast<std::uint32_t>(context.integer("seed"));
  const CallStore store = open_calls(context);
  const std::size_t shuffles = shuffles_for(context, store);
  std::vector<double> chance;
  for (std::uint32_t contig = 0; !candidates.empty() && contig < store.contigs().size(); ++contig) {
    const PhaseSets sets = read_phase_sets(store, store.contigs()[contig]);
    if (sets.empty()) continue;
    for (const std::size_t index : by_contig[store.contigs()[contig].name]) {
      test_candidate(candidates[index], sets, table.text(*candidates[index].row, "phase_set"));
    }
    std::vector<std::vector<double>> found(shuffles);
    for_each_index(context.threads(), shuffles, [&](std::size_t shuffle) {
      std::seed_seq seeds{seed, contig, static_cast<std::uint32_t>(shuffle)};
      found[shuffle] = chance_statistics(sets, rules, span, std::mt19937_64(seeds));
    });
    for (const auto& statistics : found) std::ranges::copy(statistics, std::back_inserter(chance));
  }
  for (const Candidate& candidate : candidates) {
    if (candidate.test.reads[0] + candidate.test.reads[1] > 0) continue;
    reject(context.input("dmr"), "its region at {}:{} has no tagged reads in {}",
           table.text(*candidate.row, "chr"), candidate.first, context.input("reads").string());
  }
  context.metric("shuffles", shuffles);
  context.metric("regions in all shuffles", chance.size());
  add_p_and_q(candidates, std::move(chance), shuffles);
  write_results(context, table, std::move(candidates));
}

}  // namespace

Stage calibrate_stage() {
  Stage stage =
      dmr_stage("Give each region a p- and q-value, by shuffling haplotype labels among the reads",
                {}, calibrate);
  stage.name = "calibrate";
  stage.methods =
      "Each region was tested with the read as the unit, against the regions found after shuffling "
      "haplotype labels within phase sets.";
  stage.inputs = {file("dmr", "A callDMR table, called with the same settings"), kCallsInput,
                  kReferenceInput,
                  optional_file("phase_sets", "call_freq's list of phase sets, to size the job")};
  stage.parameters.insert(
      stage.parameters.end(),
      {number("fdr", "0.05", "Confident regions have q up to this", "0", "1"),
       integer("shuffles", "0", "0 takes 20 to 200, by the phased length", "0", "100000"),
       integer("seed", "1", "Equal seeds give equal shuffles", "0"), kSiteOptionsParameter});
  stage.outputs = {{"table", "callDMR.calibrated.tsv", "Every region, strongest first"},
                   {"confident", "callDMR.confident.bed", "The confident ones, by position"}};
  return stage;
}

}  // namespace ccsflow::dmr
