#include <algorithm>
#include <cmath>

#include "lib/base/typed_text.hpp"
#include "lib/mods/store_builder.hpp"
#include "lib/stage/interfaces.hpp"
#include "report/locus.hpp"
#include "report/read_qc.hpp"
#include "report/sections.hpp"
#include "report/stages.hpp"

namespace ccsflow::report {
namespace {

using namespace bio;

std::vector<Locus> loci_of(const HeadingTable& table, const std::vector<HeadingTable::Row>& rows,
                           const std::string& id, std::size_t most) {
  std::vector<Locus> loci;
  for (const auto& row : std::span(rows).first(std::min(most, rows.size()))) {
    loci.push_back({{table.text(row, "chrom"), table.integer(row, "start"),
                     table.integer(row, "end"), id == "dmrs" ? "" : table.text(row, "name")},
                    id,
                    table.text(row, "phase_set")});
  }
  return loci;
}

/// The two lists take turns, best first, since a page that grows too large drops the last.
std::vector<Locus> choose_loci(const Context& context) {
  std::array<std::vector<Locus>, 2> lists;
  if (const auto table = optional_table(context, "imprinting")) {
    std::vector<HeadingTable::Row> rows = table->rows();
    std::ranges::stable_sort(rows, std::greater(), [&](const auto& row) {
      return std::fmax(table->number(row, "difference"), -1);
    });
    lists[0] = loci_of(*table, rows, "imprinting", 400);
  }
  if (const auto table = optional_table(context, "dmrs")) {
    lists[1] = loci_of(*table, table->rows(), "dmrs", 50);
  }
  std::vector<Locus> loci;
  for (std::size_t rank = 0; rank < std::max(lists[0].size(), lists[1].size()); ++rank) {
    for (const std::vector<Locus>& list : lists) {
      if (rank < list.size()) loci.push_back(list[rank]);
    }
  }
  return loci;
}

void summarize(const Context& context) {
  const CallStore store = open_calls(context);
  const ReadSummary& summary = store.summary();
  Json sample{{"name", context.text("name")},
              {"callers", store.settings().callers},
              {"notes", lines_of(context.text("note_list"))},
              {"sections", Json::array()},
              {"loci", Json::array()}};
  const std::string tagged =
      percent(static_cast<double>(summary.tagged), static_cast<double>(summary.mapped));
  for (const std::optional<Section>& section :
       {regions_section(context), imprinting_section(context), phasing_section(context, tagged),
        std::optional(reads_section(store, context)), evaluation_section(context)}) {
    if (section) sample["sections"].push_back(section->json());
  }
  for (const Locus& locus : choose_loci(context)) {
    const std::vector<PlacedRead> reads = store.reads_in(locus.window());
    if (!reads.empty()) sample["loci"].push_back(draw_locus(locus, reads));
  }
  TextWriter out(context.output("json"));
  out.write(to_text(sample));
  out.close();
}

}  // namespace

Stage sample_stage() {
  return {
      .name = "sample",
      .help = "Gather what the page shows of one sample",
      .inputs = {kCallsInput,
                 kReferenceInput,
                 optional_file("dmrs", "The table from dmr.calibrate"),
                 optional_file("imprinting", "The table from imprinting.report"),
                 optional_file("imprinting_summary", "Its summary"),
                 optional_file("origin", "The table from imprinting.origin"),
                 optional_file("read_level", "From evaluate.reads"),
                 optional_file("cpgs", "The same"),
                 optional_file("site_level", "From evaluate.average"),
                 optional_file("distances", "From evaluate.distances"),
                 {"skipped", "Stages' counts of reads left out", CCSFLOW_OPTIONAL | CCSFLOW_LIST,
                  nullptr, nullptr}},
      .parameters = {text("name", "sample", "The sample's name"),
                     number("fdr", "0.05", "Confident regions have q up to this", "0", "1"),
                     text("note_list", "", "What the run said of the sample, a note on each line"),
                     kSiteOptionsParameter},
      .outputs = {{"json", "sample.json", "For the stage 'page'"}},
      .run = summarize};
}

}  // namespace ccsflow::report
