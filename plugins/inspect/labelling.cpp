// Turns reads into labelled examples.

#include <algorithm>
#include <random>

#include "inspect/stages.hpp"
#include "lib/base/skip_counts.hpp"
#include "lib/hts/alignment.hpp"
#include "lib/hts/bam.hpp"
#include "lib/learning/bisulfite.hpp"
#include "lib/learning/examples.hpp"
#include "lib/learning/gru/kinetics.hpp"
#include "lib/mods/cpg_calls.hpp"
#include "lib/stage/interfaces.hpp"

namespace ccsflow::ccsmeth {
namespace {

using namespace bio;

/// The label of a CpG, from where its C is in the record's own SEQ.
using Labeller = std::function<std::optional<bool>(std::int32_t)>;

Labeller label_by_calls(const bam1_t& read) {
  ModificationCalls calls;
  read_cpg_calls(read, calls);
  return [calls = std::move(calls)](std::int32_t position) -> std::optional<bool> {
    const auto call = std::ranges::lower_bound(calls, position, {}, &ModificationCall::position);
    return call != calls.end() && call->position == position ? std::optional(call->methylated())
                                                             : std::nullopt;
  };
}

Labeller label_by_sites(const bam1_t& read, const Header& header, const Bisulfite& sites) {
  if (!is_evidence(read) || read.core.qual == 0) return [](std::int32_t) { return std::nullopt; };
  return [&sites, blocks = blocks_of(read),
          contig = std::string(sam_hdr_tid2name(header.get(), read.core.tid)),
          shift = bam_is_rev(&read) ? 1 : 0](std::int32_t position) -> std::optional<bool> {
    const auto block = std::ranges::upper_bound(blocks, position, {},
                                                [](const Block& b) { return b.query + b.length; });
    if (block == blocks.end() || position < block->query) return std::nullopt;
    const float frequency =
        sites.at(contig, block->reference + position - block->query - shift).value_or(0.5F);
    return frequency == 0 || frequency == 1 ? std::optional(frequency == 1) : std::nullopt;
  };
}

void label_reads(const Context& context) {
  const std::string source = context.text("label");
  const auto bed = context.optional_input("bisulfite");
  if ((source == "bisulfite") != bed.has_value()) {
    throw Refusal("--bisulfite FILE and --label bisulfite go together");
  }
  std::optional<Bisulfite> sites;
  if (bed) sites.emplace(*bed, context.integer("min_coverage"));

  ExampleWriter out(context.output("examples"), 2 * std::tuple_size_v<Window>);
  std::mt19937_64 random(1);
  std::bernoulli_distribution keep(context.number("fraction"));
  std::uint64_t methylated = 0;
  SkipCounts skipped;
  std::vector<Window> windows;
  const std::vector<fs::path> bams = context.inputs("reads");
  for (std::size_t file = 0; file < bams.size(); ++file) {
    BamReader reader(bams[file], context.threads());
    std::uint64_t count = 0;
    while (const Record read = reader.next()) {
      context.progress(
          (static_cast<double>(file) + reader.fraction_read()) / static_cast<double>(bams.size()),
          ++count, "reads");
      if (const char* problem =
              is_primary(*read) ? kinetics_problem(*read) : "secondary or supplementary records") {
        skipped.add(problem);
        continue;
      }
      const Labeller labeller =
          sites               ? label_by_sites(*read, reader.header(), *sites)
          : source == "calls" ? label_by_calls(*read)
                              : [&](std::int32_t) { return std::optional(source == "methylated"); };
      windows.clear();
      const ReadCpgs cpgs = extract_windows(*read, windows);
      for (std::size_t i = 0; i < cpgs.positions.size(); ++i) {
        const auto label = labeller(bam_is_rev(read) ? read->core.l_qseq - 1 - cpgs.positions[i]
                                                     : cpgs.positions[i]);
        if (!label || !keep(random)) continue;
        out.add(name_of(*read), *label ? 1 : 0, {windows[2 * i].data(), 2 * windows[0].size()});
        methylated += *label ? 1 : 0;
      }
    }
  }
  const std::uint64_t written = out.close();
  if (written == 0) {
    reject(bams.at(0), "none of its CpGs has both kinetics and a label ({})", skipped.summary());
  }
  context.metric("methylated", methylated);
  context.metric("unmethylated", written - methylated);
  skipped.report(context);
}

}  // namespace

Stage features_stage() {
  return {
      .name = "ccsmeth.features",
      .help = "Write labelled examples for training a read-level model",
      .inputs = {files("reads", "HiFi BAM with kinetics; aligned, for bisulfite labels"),
                 optional_file("bisulfite", "bedMethyl; its sites at 0% and 100% give the labels")},
      .parameters = {text("label", nullptr,
                          "A control sample's state, bisulfite sites, or the calls in the reads",
                          "methylated|unmethylated|bisulfite|calls"),
                     integer("min_coverage", "5", "The least bisulfite coverage", "1"),
                     number("fraction", "1", "Keep this share of the CpGs", "0", "1")},
      .outputs = {{"examples", "reads.examples", "For train"}},
      .run = label_reads};
}

}  // namespace ccsflow::ccsmeth
