// Decides where a sample's haplotypes come from, and says what will limit them.

#include <regex>

#include "lib/genome/alt_contigs.hpp"
#include "lib/phasing/genotype_census.hpp"
#include "lib/phasing/given_phase.hpp"
#include "lib/stage/interfaces.hpp"
#include "reads/inspector.hpp"
#include "reads/stages.hpp"

namespace ccsflow::reads {
namespace {

using namespace bio;

/// Reads the whole VCF, and returns whether it leaves the reads nothing to phase.
bool survey_vcf(const Context& context, Inspector& inspector, const fs::path& vcf) {
  const std::string sample = context.text("sample");
  VcfReader reader(vcf, sample);
  GenotypeCensus census;
  HetSites sites;
  bool any_phased = false;
  while (reader.next()) {
    census.add(reader);
    add_het_site(reader, sites);
    any_phased = any_phased || reader.phase_set();
  }
  inspector.expect_same_genome(reader);

  const std::string name = vcf.filename();
  const GivenPhase given = judge_given_phase(sites);
  const bool phased = given.kept > 0 && given.open == 0;
  if (!census.has_usable_site() && context.flag("phase")) {
    context.note(fmt::format(
        "{}: {} has no usable heterozygous SNV, so it can give no read a haplotype: {}. Give the "
        "sample's own diploid genotypes, or no VCF to have them called.",
        sample, name, census.describe()));
  } else if (phased || !any_phased || !context.flag("phase")) {
    context.note(fmt::format("{}: using the {} variants in {}.", sample,
                             phased ? "phased" : "unphased", name));
  } else if (given.kept == 0) {
    context.note(fmt::format(
        "{}: using the variants in {}. Only a few neighbours are phased there, as short-read "
        "callers do, so all are phased from the reads.",
        sample, name));
  } else {
    context.note(fmt::format(
        "{}: using the partly phased variants in {}. {} heterozygous SNVs keep their phase, and {} "
        "elsewhere are phased from the reads.",
        sample, name, given.kept, given.open));
  }
  return phased;
}

/// Whether the reads have tags to use.
bool survey_tags(const Context& context, Inspector& inspector) {
  const std::string sample = context.text("sample");
  TagCounts counts;
  for (const fs::path& path : context.inputs("reads")) {
    const Inspector::Alignment found = inspector.alignment_of(path);
    if (found.mismatch.empty()) counts += found.tags;
  }
  if (counts.tagged > 0) {
    context.note(sample + ": using the HP and PS tags that its reads have.");
    if (counts.are_few()) {
      context.note(
          fmt::format("{}: only {} of {} reads looked at are tagged with a haplotype, so the "
                      "results for each haplotype are thin.",
                      sample, counts.tagged, counts.reads));
    }
  } else if (counts.on_other_haplotypes > 0) {
    context.note(sample +
                 ": its reads have only HP tags other than 1 or 2, so it has no haplotypes.");
  }
  return counts.tagged > 0;
}

bool may_be_on_alt_contigs(const fs::path& reads) {
  // Only the genome's FASTA tells what a contig that is named by its accession is.
  static const std::regex accession("(N[TW]_|[A-Z]{2})[0-9]{6,9}\\.[0-9]{1,2}");
  const HtsFile file(hts_open(reads.c_str(), "r"));
  const Header header(file ? sam_hdr_read(file.get()) : nullptr);
  for (int contig = 0; header && contig < sam_hdr_nref(header.get()); ++contig) {
    const char* name = sam_hdr_tid2name(header.get(), contig);
    if (is_alt_contig(name) || std::regex_match(name, accession)) return true;
  }
  return false;
}

void route(const Context& context) {
  const std::vector<fs::path> reads = context.inputs("reads");
  const std::vector<fs::path> listed = context.inputs("vcf");
  const std::set<fs::path> vcfs(listed.begin(), listed.end());
  if (vcfs.size() > 1) {
    reject(*vcfs.begin(), "the sample {} also has the VCF {}, and can have only one",
           context.text("sample"), vcfs.rbegin()->string());
  }
  Inspector inspector(context);
  const bool own = !vcfs.empty();
  const bool phased = own && survey_vcf(context, inspector, listed[0]);
  const bool by_variants = context.flag("phase") && (own || context.flag("call"));
  const bool realign = context.flag("realign");
  if (!by_variants) prepare_for_cram(context);
  std::string haplotypes;
  if (by_variants) {
    haplotypes = phased ? "tag" : "phase";
  } else if (!realign && survey_tags(context, inspector)) {
    haplotypes = "existing";
  }
  context.metric("vcf", own ? listed[0].string() : "");
  context.metric("haplotypes", haplotypes);
  context.metric("compare", own || reads.size() > 1 ? "true" : "false");
  context.metric("alt_contigs",
                 !realign && std::ranges::any_of(reads, may_be_on_alt_contigs) ? "true" : "false");
}

}  // namespace

Stage route_stage() {
  return {
      .name = "route",
      .help = "Say where a sample's haplotypes will come from: phase, tag, existing, or nowhere",
      .inputs = {files("reads", "BAM or CRAM"), file("reference", "The genome"),
                 optional_files("vcf", "The sample's own variants")},
      .parameters = {text("sample", nullptr, "Its name"), flag("call", "Variants may be called"),
                     flag("phase", "Variants may be phased, and reads tagged"),
                     flag("realign", "Treat every file as unaligned")},
      .run = route};
}

}  // namespace ccsflow::reads
