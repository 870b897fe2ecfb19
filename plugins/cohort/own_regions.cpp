// One sample's methylation in the user's regions, or else in islands and promoters.

#include <boost/container/flat_set.hpp>
#include <unordered_set>

#include "cohort/stages.hpp"
#include "lib/annotation/annotation.hpp"
#include "lib/genome/targets.hpp"
#include "lib/mods/call_store.hpp"
#include "lib/stage/interfaces.hpp"
#include "lib/tables/cohort_tables.hpp"

namespace ccsflow::cohort {
namespace {

using namespace bio;

struct Tally {
  std::int64_t methylated = 0;
  std::int64_t calls = 0;
  std::unordered_set<std::uint64_t> molecules;
  /// Reads come in order, so new sites go in near the end.
  boost::container::flat_set<std::uint32_t> sites;

  void add(const PlacedRead& read, std::span<const PlacedCall> own) {
    molecules.insert(read.molecule);
    calls += std::ssize(own);
    auto site = sites.lower_bound(own.front().position);
    for (const PlacedCall& call : own) {
      methylated += call.methylated() ? 1 : 0;
      while (site != sites.end() && *site < call.position) ++site;
      if (site == sites.end() || *site != call.position) site = sites.insert(site, call.position);
    }
  }

  void put(double& level, std::int64_t& reads, std::int64_t& cpgs) const {
    if (calls > 0) level = static_cast<double>(methylated) / static_cast<double>(calls);
    reads = std::ssize(molecules);
    cpgs = std::ssize(sites);
  }
};

struct RegionTally {
  Tally all;
  std::map<std::uint32_t, std::array<Tally, 2>> phase_sets;

  /// Labels swap between phase sets, so the haplotypes are those of the set with most calls.
  void put(OwnRegionRow& row) const {
    all.put(row.methylation, row.reads, row.cpgs);
    const auto best = std::ranges::max_element(
        phase_sets, {}, [](const auto& set) { return set.second[0].calls + set.second[1].calls; });
    if (best == phase_sets.end()) return;
    row.phase_set = best->first;
    best->second[0].put(row.hp1_methylation, row.hp1_reads, row.hp1_cpgs);
    best->second[1].put(row.hp2_methylation, row.hp2_reads, row.hp2_cpgs);
  }
};

/// One pass over the reads, which holds only the regions that they have reached and not yet passed.
void measure_contig(const CallStore& store, const StoredContig& contig,
                    std::vector<OwnRegionRow*> rows) {
  std::ranges::sort(rows, {}, &OwnRegionRow::start);
  const std::int64_t end = std::ranges::max(rows, {}, &OwnRegionRow::end)->end;
  auto next = rows.begin();
  std::map<OwnRegionRow*, RegionTally> open;
  const auto close_before = [&](std::int64_t position) {
    std::erase_if(open, [position](const auto& region) {
      if (region.first->end <= position) region.second.put(*region.first);
      return region.first->end <= position;
    });
  };
  store.for_each_read(contig, rows[0]->start, end, [&](const PlacedRead& read) {
    close_before(read.start);
    for (; next != rows.end() && (*next)->start < read.end; ++next) {
      if ((*next)->end > read.start) open[*next];
    }
    for (auto& [row, tally] : open) {
      const auto calls = calls_in(read.calls, row->start, row->end);
      if (calls.empty()) continue;
      tally.all.add(read, calls);
      if (read.haplotype != 0) {
        tally.phase_sets[read.phase_set].at(read.haplotype - 1U).add(read, calls);
      }
    }
  });
  close_before(end);
}

std::vector<Interval> listed_regions(const Context& context) {
  std::vector<Interval> regions;
  for (const fs::path& file : context.inputs("regions")) {
    std::ranges::move(read_intervals(file), std::back_inserter(regions));
  }
  return regions;
}

std::vector<Interval> islands_and_promoters(const Annotation& annotation) {
  std::vector<Interval> regions;
  for (const Interval& island : annotation.islands()) {
    regions.emplace_back(island).name = "island:" + island.place();
  }
  for (const Gene& gene : annotation.genes()) {
    regions.emplace_back(gene.promoter()).name = "promoter:" + gene.name;
  }
  return regions;
}

/// Null if the region is not on the genome, or not on target.
const StoredContig* contig_to_measure(const Interval& region, const CallStore& store,
                                      const Targets& targets) {
  const StoredContig* contig = store.find(region.contig);
  if (!contig || region.start >= contig->length) return nullptr;
  const std::int64_t end = std::min(region.end, contig->length);
  const auto on_target = static_cast<double>(targets.on(contig->name).bases_in(region.start, end));
  return on_target >= kMinShareOnTarget * static_cast<double>(end - region.start) ? contig
                                                                                  : nullptr;
}

void measure_regions(const Context& context) {
  const CallStore store(context.inputs(kCallsInput.name));
  const Annotation annotation(context);
  const Targets targets(context);
  const auto contig_of = [&](const Interval& region) {
    return contig_to_measure(region, store, targets);
  };
  std::vector<Interval> regions = listed_regions(context);
  if (context.inputs("regions").empty()) {
    regions = islands_and_promoters(annotation);
    std::erase_if(regions, std::not_fn(contig_of));
  }
  std::vector<OwnRegionRow> rows(regions.size());
  std::map<const StoredContig*, std::vector<OwnRegionRow*>> by_contig;
  for (std::size_t i = 0; i < regions.size(); ++i) {
    rows[i] = {regions[i].contig, regions[i].start, regions[i].end, regions[i].name};
    annotation.fill(rows[i]);
    by_contig[contig_of(regions[i])].push_back(&rows[i]);
  }
  if (const std::vector<OwnRegionRow*>& strays = by_contig[nullptr]; !strays.empty()) {
    context.note(fmt::format("Regions that are not {} have no values ({} of {}), such as {}:{}-{}.",
                             targets.is_whole_genome() ? "on this genome" : "wholly on target",
                             strays.size(), rows.size(), strays[0]->chrom, strays[0]->start,
                             strays[0]->end));
  }
  for (auto& [contig, own] : by_contig) {
    if (contig) measure_contig(store, *contig, std::move(own));
  }
  write_table(context.output("table"), rows);
  context.metric("regions", rows.size());
}

}  // namespace

Stage regions_stage() {
  return {
      .name = "regions",
      .help = "Give one sample's methylation in each region, overall and by haplotype",
      .inputs = {kCallsInput,
                 optional_files("regions", "BED (default: the islands, and the genes' promoters)"),
                 kGenesInput, kIslandsInput, kTargetsInput},
      .outputs = {{"table", "regions.tsv", "A row for each region, in the order given"}},
      .run = measure_regions};
}

}  // namespace ccsflow::cohort
