#include "dmr/search_stages.hpp"

#include "dmr/region_search.hpp"
#include "lib/annotation/annotation.hpp"
#include "lib/mods/store_builder.hpp"
#include "lib/stage/interfaces.hpp"
#include "lib/tables/difference_bed.hpp"

namespace ccsflow::dmr {
namespace {

using namespace bio;

void search(const Context& context) {
  const SearchResult result = search_regions(
      open_calls(context), static_cast<std::uint32_t>(context.integer("seed")), context.threads());
  write_table(context.output("candidates"), result.regions);
  write_table(context.output("chance"), result.chance);
}

void write_bed(const fs::path& path, const std::vector<AlleleRegionRow>& regions) {
  const Columns<AlleleRegionRow> columns = AlleleRegionRow::columns();
  DifferenceBed bed(path, {"hp1", "hp2"}, column_names(columns));
  for (const AlleleRegionRow& region : regions) bed.add(region, cells_of(region, columns));
  bed.close();
}

void choose_confident(const Context& context) {
  std::vector<AlleleRegionRow> regions =
      input_table<AlleleRegionRow>(context, "candidates").value();
  add_q_values(regions, input_table<ChanceRow>(context, "chance").value());
  const Annotation annotation(context);
  for (AlleleRegionRow& region : regions) annotation.fill(region);
  write_table(context.output("table"), regions);
  std::erase_if(regions, [fdr = context.number("fdr")](const AlleleRegionRow& region) {
    return region.q > fdr;
  });
  std::ranges::sort(regions, {}, [](const AlleleRegionRow& region) {
    return std::tie(region.chrom, region.start, region.phase_set);
  });
  write_bed(context.output("confident"), regions);
  context.metric("confident regions", regions.size());
}

}  // namespace

Stage search_stage() {
  return {
      .name = "search",
      .help = "Find where the haplotypes' molecules differ, and what shuffled labels would find",
      .inputs = {kCallsInput, optional_file("reference", "The FASTA, if the reads are a BAM")},
      .parameters = {integer("seed", "1", "Equal seeds give equal shuffles", "0", "1000000000"),
                     kSiteOptionsParameter},
      .outputs = {{"candidates", "candidates.tsv", "For the stage 'confident'"},
                  {"chance", "chance.tsv", "The same"}},
      .run = search,
      .methods =
          "Allele-specific regions were sought in windows of 5 to 64 CpGs with the molecule as the "
          "unit, and given false discovery rates from 127 shuffles of the haplotype labels within "
          "phase sets."};
}

Stage confident_stage() {
  return {.name = "confident",
          .help = "Give a sample's regions their false discovery rates, and keep the ones to trust",
          .inputs = {files("candidates", "From the stage 'search', for each shard"),
                     files("chance", "The same"), kGenesInput, kIslandsInput},
          .parameters = {number("fdr", "0.05", "Confident regions have q up to this", "0", "1")},
          .outputs = {{"table", "callDMR.calibrated.tsv", "Every region, strongest first"},
                      {"confident", "callDMR.confident.bed", "The confident ones, by position"}},
          .run = choose_confident};
}

}  // namespace ccsflow::dmr
