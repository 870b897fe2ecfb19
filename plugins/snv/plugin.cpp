#include "lib/genome/aligned_sample.hpp"
#include "lib/hts/vcf.hpp"
#include "lib/stage/interfaces.hpp"
#include "snv/caller.hpp"

namespace ccsflow::snv {
namespace {

using namespace bio;

VcfHeader header_for(const SortedReads& reads, const std::string& sample) {
  std::vector<std::string> lines = {
      "##source=ccsflow snv.call",
      R"(##FILTER=<ID=LowQual,Description="Weak evidence, or most reads show no clear allele">)",
      R"(##FILTER=<ID=Imbalance,Description="One allele is in too few reads for a diploid genome">)",
      R"(##FILTER=<ID=Shifted,Description="Most reads show the allele only when realigned">)",
      R"(##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="Genotype quality">)",
      R"(##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Reads that span the site">)",
      R"(##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads that show each allele">)"};
  for (int contig = 0; contig < reads.contig_count(); ++contig) {
    lines.push_back(contig_line(reads.contig_name(contig), reads.contig_length(contig)));
  }
  return make_vcf_header(sample, lines);
}

void call(const Context& context) {
  auto [reference, reads] = AlignedSample(context, context.text("shard"));
  const std::vector<bool> wanted = contigs_to_call(reads, context);
  const VcfHeader header = header_for(reads, context.text("sample"));
  VcfWriter out(context.output("vcf"), header.get());

  const Platform platform =
      context.text("platform") == "hifi" ? Platform::kHifi : Platform::kNanopore;
  std::uint64_t passed = 0;
  for (int contig = 0; (contig = reads.next_contig()) >= 0;) {
    if (!wanted[static_cast<std::size_t>(contig)]) {
      reads.next();
      continue;
    }
    const std::string name = reads.contig_name(contig);
    ContigCaller caller(reference.bases(name), platform, [&](const Variant& variant) {
      const Genotype& genotype = variant.genotype;
      out.write(fmt::format(
          "{}\t{}\t.\t{}\t{}\t{:.1f}\t{}\t.\tGT:GQ:DP:AD\t{}:{}:{}:{}", name, variant.position + 1,
          variant.alleles[0], fmt::join(variant.alleles.substr(1), ","), genotype.quality,
          variant.filter, fmt::join(genotype.alleles, "/"), genotype.genotype_quality,
          variant.depth, fmt::join(variant.depths, ",")));
      if (std::string_view(variant.filter) == "PASS") ++passed;
    });
    while (Record read = reads.next_on(contig)) {
      caller.add(std::move(read));
      reads.report_progress(context);
    }
    caller.finish();
  }
  out.close();
  context.metric("SNVs", passed);
}

Stage call_stage() {
  Stage stage = variant_stage("Call SNVs", {}, call);
  stage.methods = "SNVs were called with ccsflow's diploid caller.";
  stage.parameters.push_back(text("platform", "hifi", "Whose errors to expect", "hifi|nanopore"));
  return stage;
}

}  // namespace

CCSFLOW_PLUGIN("A diploid SNV caller for long reads", call_stage())

}  // namespace ccsflow::snv
