#include "ccsflow/finding.hpp"
#include "lib/base/typed_text.hpp"
#include "lib/mods/store_builder.hpp"
#include "lib/plot/locus_plot.hpp"
#include "lib/stage/interfaces.hpp"
#include "report/sections.hpp"
#include "report/stages.hpp"

namespace ccsflow::report {
namespace {

using namespace bio;

void add_facts(Sample& sample) {
  const StoreSettings& settings = sample.store.settings();
  const auto add = [&](const char* label, const auto& values, const char* otherwise) {
    sample.front.facts.push_back(
        {label, values.empty() ? otherwise : fmt::to_string(fmt::join(values, ", "))});
  };
  add("Reads", lines_of(sample.context.text("files")), "not named");
  add("Instrument", settings.instruments,
      settings.nanopore ? "nanopore" : "not named in the reads");
  add("Methylation called by", settings.callers, "a program that the reads do not name");
  sample.front.callers = settings.callers;
}

void summarize(const Context& context) {
  Sample sample{context,
                open_calls(context),
                Annotation(context),
                input_table<OriginRow>(context, "origin"),
                {context.text("name")}};
  add_facts(sample);
  SampleSummary summary;
  for (const auto make : {imprinting_section, regions_section, own_regions_section, x_section,
                          phasing_section, reads_section, evaluation_section}) {
    if (const std::optional<Section> section = make(sample)) {
      summary.sections.push_back(section->json());
    }
  }
  for (const std::string& note : lines_of(context.text("note_list"))) {
    const std::size_t finding = note.find(kFindingPrefix);
    if (finding == note.npos) {
      sample.front.notes.push_back(note);
    } else if (const std::string text = note.substr(finding + kFindingPrefix.size());
               std::ranges::count(sample.front.findings, text) == 0) {
      sample.front.findings.push_back(text);
    }
  }
  summary.front = std::move(sample.front);
  TextWriter out(context.output("json"));
  out.write(to_text(summary));
  out.close();
}

}  // namespace

void Sample::draw(Section& section, const Interval& interval, MaybeInteger phase_set) const {
  const std::string name =
      interval.name == "." ? interval.place() : interval.name + ", " + interval.place();
  LocusPlot plot{name, interval};
  LocusTrack& track =
      plot.tracks.emplace_back(LocusTrack{"", store.reads_in(plot.window()), phase_set});
  if (track.reads.empty()) return;
  if (origins) track.name_parents(*origins, interval.contig);
  section.locus(interval.place(), name, to_svg(plot, annotation));
}

Stage sample_stage() {
  return {
      .name = "sample",
      .help = "Gather what the pages show of one sample",
      .inputs = {kCallsInput, optional_file("reference", "The FASTA, if the reads are a BAM"),
                 optional_file("dmrs", "The table from dmr.confident"),
                 optional_file("imprinting", "The table from imprinting.report"),
                 optional_file("origin", "The table from imprinting.origin"),
                 optional_file("sex", "From imprinting.sex"),
                 optional_file("x_inactivation", "From imprinting.x_inactivation"),
                 optional_file("own_regions", "The sample's table of the user's regions"),
                 optional_file("read_level", "From evaluate.reads"),
                 optional_file("cpgs", "The same"),
                 optional_file("site_level", "From evaluate.average"),
                 optional_file("distances", "From evaluate.distances"),
                 optional_files("skipped", "Stages' counts of reads left out"), kGenesInput,
                 kIslandsInput},
      .parameters = {text("name", "sample", "The sample's name"),
                     number("fdr", "0.05", "Confident regions have q up to this", "0", "1"),
                     text("files", "", "The names of its files"),
                     text("note_list", "", "What the run said of the sample, a note on each line"),
                     kSiteOptionsParameter},
      .outputs = {{"json", "sample.json", "For the stage 'page'"}},
      .run = summarize};
}

}  // namespace ccsflow::report
