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

void inspect(const Context& context) {
  prepare_for_cram(context);
  Inspector inspector(context);
  const std::vector<fs::path> files = context.inputs("reads");
  bool all_aligned = !context.flag("realign");
  bool cram = false;
  for (const fs::path& path : files) {
    cram = BamReader(path).is_cram() || cram;
    if (context.flag("realign")) continue;
    const Inspector::Alignment found = inspector.alignment_of(path);
    if (!found.mismatch.empty()) {
      reject(path,
             "it is aligned to another reference: {}. Give its own reference as --genome, or pass "
             "--realign to align its reads to this one",
             found.mismatch);
    }
    all_aligned = all_aligned && found.present;
  }
  // Each file is also inspected alone.
  if (all_aligned && files.size() == 1) {
    context.note(files[0].filename().string() +
                 ": keeping its alignment; --realign true aligns it again.");
  }
  context.metric("aligned", all_aligned ? "true" : "false");
  context.metric("name", files.at(0).stem().string());
  context.metric("cram", cram ? "true" : "false");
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
  if (reads.size() > 1 || !by_variants) prepare_for_cram(context);
  if (reads.size() > 1) expect_distinct_reads(reads);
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

constexpr Parameter kRealign = flag("realign", "Treat every file as unaligned");

}  // namespace

Stage check_reference_stage() {
  return {.name = "check_reference",
          .help = "Make sure that a genome starts as FASTA",
          .inputs = {file("reference", "The genome")},
          .run = check_reference};
}

Stage inspect_stage() {
  return {
      .name = "inspect",
      .help = "Say whether the files are aligned, and refuse any that is aligned to another genome",
      .inputs = {files("reads", "BAM or CRAM"), file("reference", "The genome")},
      .parameters = {kRealign},
      .run = inspect};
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
