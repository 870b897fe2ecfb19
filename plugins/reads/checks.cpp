#include <set>

#include "lib/genome/genome_files.hpp"
#include "lib/genome/reference.hpp"
#include "reads/inspector.hpp"
#include "reads/stages.hpp"

namespace ccsflow::reads {
namespace {

using namespace bio;

void check_reference(const Context& context) {
  const fs::path genome = context.input("reference");
  if (is_tar_archive(genome)) return;  // unpacking it is no quick check
  scan_contigs(genome_files(genome, context.scratch()).at(0),
               [](const std::string&, hts_pos_t) { return false; });
}

void route(const Context& context) {
  const std::string sample = context.text("sample");
  const std::vector<fs::path> reads = context.inputs("reads");
  const std::vector<fs::path> listed = context.inputs("vcf");
  const std::set<fs::path> vcfs(listed.begin(), listed.end());
  if (vcfs.size() > 1) {
    reject(*vcfs.begin(), "the sample {} also has the VCF {}, and can have only one", sample,
           vcfs.rbegin()->string());
  }
  Inspector inspector(context);
  const bool own = !vcfs.empty();
  const bool phased = own && inspector.is_phased(listed[0], sample);
  const bool by_variants = context.flag("phase") && (own || context.flag("call"));
  if (!by_variants) prepare_for_cram(context);
  const auto is_tagged = [&](const fs::path& path) {
    const Inspector::Alignment found = inspector.alignment_of(path);
    return found.present && found.tagged && found.mismatch.empty();
  };
  std::string haplotypes;
  if (by_variants) {
    haplotypes = phased ? "tag" : "phase";
  } else if (!context.flag("realign") && std::ranges::any_of(reads, is_tagged)) {
    haplotypes = "existing";
    context.note(sample + ": using the HP and PS tags that its reads have.");
  }
  if (own) {
    context.note(fmt::format("{}: using the {} variants in {}.", sample,
                             phased ? "phased" : "unphased", listed[0].filename().string()));
  }
  context.metric("vcf", own ? listed[0].string() : "");
  context.metric("haplotypes", haplotypes);
}

}  // namespace

Stage check_reference_stage() {
  return {.name = "check_reference",
          .help = "Make sure that a genome starts as FASTA",
          .inputs = {file("reference", "The genome")},
          .run = check_reference};
}

Stage route_stage() {
  return {
      .name = "route",
      .help = "Say where a sample's haplotypes will come from: phase, tag, existing, or nowhere",
      .inputs = {files("reads", "BAM or CRAM"),
                 file("reference", "The genome"),
                 {"vcf", "The sample's own variants", CCSFLOW_OPTIONAL | CCSFLOW_LIST, nullptr,
                  nullptr}},
      .parameters = {text("sample", nullptr, "Its name"), flag("call", "Variants may be called"),
                     flag("phase", "Variants may be phased, and reads tagged"), kRealign},
      .run = route};
}

}  // namespace ccsflow::reads
