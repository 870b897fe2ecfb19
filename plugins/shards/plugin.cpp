// Dividing a genome into shards, and joining what is made of them.

#include <algorithm>

#include "lib/base/bgzf_writer.hpp"
#include "lib/base/parallel.hpp"
#include "lib/base/text_file.hpp"
#include "lib/genome/reference.hpp"
#include "lib/genome/targets.hpp"
#include "lib/hts/vcf.hpp"
#include "lib/mods/pileup.hpp"
#include "lib/stage/interfaces.hpp"
#include "shards/tracks.hpp"

namespace ccsflow::shards {
namespace {

using namespace bio;

void plan(const Context& context) {
  const Reference reference(context.input("reference"), context.scratch());
  const auto wanted = static_cast<hts_pos_t>(context.number("megabases") * 1e6);
  TextWriter table(context.output("shards"));
  table.write("first\tshard\n");
  const Targets targets(context);
  const auto length = [&](int contig) {
    const char* name = reference.contig_name(contig);
    return targets.on(name).bases_in(0, reference.contig_length(name));
  };
  for (int first = 0, end = 0; first < reference.contig_count(); first = end) {
    for (hts_pos_t bases = length(end++);
         end < reference.contig_count() && bases + length(end) <= wanted;) {
      bases += length(end++);
    }
    std::string name = reference.contig_name(first);
    std::erase(name, '"');
    table.print("\"contig {}\"\t{}-{}\n", name, first + 1, end);
  }
  table.close();
}

void join_vcf(const Context& context) {
  const std::vector<fs::path> parts = context.inputs("vcf");
  const VcfHeader header(bcf_hdr_dup(VcfReader(parts.at(0)).header()));
  for (const fs::path& part : parts) {
    if (!bcf_hdr_merge(header.get(), VcfReader(part).header())) {
      reject(part, "its header does not fit the others");
    }
  }
  VcfWriter out(context.output("vcf"), header.get());
  for (const fs::path& part : parts) {
    VcfReader in(part);
    copy_records(in, out);
  }
  out.close();
}

void join_frequencies(const Context& context) {
  if (std::ranges::all_of(context.inputs("all"),
                          [](const fs::path& part) { return fs::is_empty(part); })) {
    throw Refusal("no aligned read of this sample has usable 5mC calls");
  }
  const Reference reference(context.input("reference"), context.scratch());
  for_each_index(context.threads(), kTracks.size(), [&](std::size_t index) {
    const std::string name = kTracks.at(index);
    write_tracks(context.inputs(name.c_str()), reference, context.output(name.c_str()),
                 context.output((name + "_bigwig").c_str()));
  });
  TextWriter sets(context.output("phase_sets"));
  for (const fs::path& part : context.inputs("phase_sets")) {
    for (LineReader lines(part); const auto line = lines.next();) sets.print("{}\n", *line);
  }
  sets.close();
}

void join_exports(const Context& context) {
  const Reference reference(context.input("reference"), context.scratch());
  hts_pos_t longest = 0;
  for (int contig = 0; contig < reference.contig_count(); ++contig) {
    longest = std::max(longest, reference.contig_length(reference.contig_name(contig)));
  }
  for_each_index(context.threads(), kTracks.size(), [&](std::size_t index) {
    const std::string bedmethyl = kTracks.at(index);
    for (const std::string& name : {bedmethyl, bedmethyl + "_bismark"}) {
      join_bgzf(context.inputs(name.c_str()), context.output(name.c_str()));
    }
    index_bed(context.output(bedmethyl.c_str()), longest);
  });
}

Stage join_exports_stage() {
  Stage stage{.name = "join_exports",
              .help = "Join the shards' exact counts, and index the bedMethyl files",
              .inputs = {kReferenceInput},
              .outputs = {kExportOutputs.begin(), kExportOutputs.end()},
              .run = join_exports};
  for (const Output& output : kExportOutputs) {
    stage.inputs.push_back(files(output.name, "From pileup.export, in order"));
  }
  return stage;
}

}  // namespace

CCSFLOW_PLUGIN(
    "Splitting work by contig, and joining the results",
    Stage{.name = "plan",
          .help = "Divide a genome into runs of whole contigs",
          .inputs = {kReferenceInput, optional_file("targets", "BED of the only bases that count")},
          .parameters = {number("megabases", "100", "Contigs share a shard up to this length", "0",
                                "1e6")},
          .outputs = {{"shards", "shards.tsv", "A table with the columns first and shard"}},
          .run = plan},
    Stage{.name = "join_vcf",
          .help = "Join the shards' variants",
          .inputs = {files("vcf", "In order")},
          .outputs = {{"vcf", "joined.vcf.gz", "With its index"}},
          .run = join_vcf},
    Stage{.name = "join_frequencies",
          .help = "Join the shards' frequencies, and write them for genome browsers too",
          .inputs = {files("all", "bedMethyl, in order"), files("hp1", "The same for haplotype 1"),
                     files("hp2", "The same for haplotype 2"),
                     files("phase_sets", "Their phase sets"), kReferenceInput},
          .outputs = {{"all", "all.bed", "bedMethyl, with a bgzipped and indexed copy"},
                      {"hp1", "hp1.bed", "The same"},
                      {"hp2", "hp2.bed", "The same"},
                      {"all_bigwig", "all.bw", "The percentages as bigWig"},
                      {"hp1_bigwig", "hp1.bw", "The same"},
                      {"hp2_bigwig", "hp2.bw", "The same"},
                      {"phase_sets", "phase_sets.bed", "The phase sets"}},
          .run = join_frequencies},
    join_exports_stage())

}  // namespace ccsflow::shards
