#include <algorithm>
#include <cmath>
#include <set>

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

/// How the calls were made, by our stages or by whatever made them before.
std::set<std::string> callers_of(const Header& header) {
  static const std::set<std::string> outside = {"jasmine", "primrose", "ccsmeth", "dorado",
                                                "guppy"};
  std::set<std::string> own;
  std::set<std::string> earlier;
  for (const std::string& line : header_lines(header, "@PG")) {
    const std::string id = header_field(line, "ID");
    if (id.starts_with("ccsflow.ccsmeth.call") || id.starts_with("ccsflow.nanopore.")) {
      own.insert(header_field(line, "DS"));
    } else if (outside.contains(header_field(line, "PN"))) {
      earlier.insert(header_field(line, "PN") + " " + header_field(line, "VN"));
    }
  }
  return own.empty() ? earlier : own;
}

void summarize(const Context& context) {
  const std::vector<Locus> loci = choose_loci(context);
  std::vector<Interval> windows;
  std::ranges::transform(loci, std::back_inserter(windows), &Locus::window);
  RegionReads regions(windows);
  CallWalk walk(context);
  ReadQc qc(walk.reads());
  std::map<std::size_t, Json> drawn;
  while (walk.next_contig()) {
    while (const Record record = walk.next_record()) {
      const PlacedRead* read = walk.place(*record);
      qc.add(*record, read);
      if (read) regions.add(walk.contig(), *record, *read);
    }
    for (const auto& [index, reads] : regions.take()) drawn[index] = draw_locus(loci[index], reads);
  }
  while (const Record unplaced = walk.reads().next()) qc.add(*unplaced, nullptr);

  Section reads = qc.section();
  add_skipped(reads, context);
  Json sample{{"name", context.text("name")},
              {"callers", callers_of(walk.reads().header())},
              {"sections", Json::array()},
              {"loci", Json::array()}};
  for (const std::optional<Section>& section :
       {regions_section(context), imprinting_section(context),
        phasing_section(context, qc.tagged_share()), std::optional(reads),
        evaluation_section(context)}) {
    if (section) sample["sections"].push_back(section->json());
  }
  for (auto& [index, locus] : drawn) sample["loci"].push_back(std::move(locus));
  TextWriter out(context.output("json"));
  out.write(to_text(sample));
  out.close();
}

}  // namespace

Stage sample_stage() {
  return {.name = "sample",
          .help = "Gather what the page shows of one sample",
          .inputs = {kSortedReadsInput,
                     kReferenceInput,
                     optional_file("dmrs", "The table from dmr.calibrate"),
                     optional_file("imprinting", "The table from imprinting.report"),
                     optional_file("imprinting_summary", "Its summary"),
                     optional_file("origin", "The table from imprinting.origin"),
                     optional_file("read_level", "From evaluate.reads"),
                     optional_file("cpgs", "The same"),
                     optional_file("site_level", "From evaluate.average"),
                     optional_file("distances", "From evaluate.distances"),
                     {"skipped", "Stages' counts of reads left out",
                      CCSFLOW_OPTIONAL | CCSFLOW_LIST, nullptr, nullptr}},
          .parameters = {text("name", "sample", "The sample's name"),
                         number("fdr", "0.05", "Confident regions have q up to this", "0", "1"),
                         kSiteOptionsParameter},
          .outputs = {{"json", "sample.json", "For the stage 'page'"}},
          .run = summarize};
}

}  // namespace ccsflow::report
