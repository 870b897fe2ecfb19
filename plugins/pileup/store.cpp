#include "lib/genome/reference.hpp"
#include "lib/mods/call_rules.hpp"
#include "lib/mods/store_builder.hpp"
#include "lib/stage/interfaces.hpp"
#include "pileup/stages.hpp"

namespace ccsflow::pileup {
namespace {

using namespace bio;

void check(const Context& context) {
  const SiteOptions options = site_options_of(context);
  if (context.inputs("reads").empty()) return;
  prepare_for_cram(context);
  SiteOptions unfiltered = options;
  unfiltered.no_filtering = true;  // finding the threshold takes a second, and can refuse nothing
  for (const fs::path& bam : context.inputs("reads")) choose_rules({bam}, unfiltered);
}

void store(const Context& context) {
  build_store(context, site_options_of(context), Shard::parse(context.text("shard")),
              context.output("calls"));
}

}  // namespace

Stage check_stage() {
  return {
      .name = "check",
      .help = "Check the counting options, and that a sample of each file's calls can be placed",
      .inputs = {optional_files("reads", "BAM or CRAM with calls, aligned or not"),
                 kCramReferenceInput},
      .parameters = site_parameters(),
      .run = check};
}

Stage store_stage() {
  Stage stage{
      .name = "store",
      .help = "Decode, place and filter the calls of aligned reads, for the stages that count them",
      .inputs = {kSortedReadsInput,
                 optional_file("reference",
                               "The FASTA; without it, every CpG of any read is a site"),
                 optional_file("targets", "BED from targets.prepare, to store only what is there")},
      .parameters = site_parameters(),
      .outputs = {{"calls", "sample.calls", "The call store"}},
      .run = store,
      .methods =
          "Calls were counted at CpGs, for all reads and for each haplotype within phase sets."};
  stage.parameters.push_back(kShardParameter);
  return stage;
}

}  // namespace ccsflow::pileup
