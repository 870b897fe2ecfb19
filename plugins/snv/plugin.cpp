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
      R"(##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="Genotype quality">)",
      R"(##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Reads that span the site">)",
      R"(##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads that show each allele">)"};
  for (const Filter* filter : kFilters) {
    lines.push_back(
        fmt::format(R"(##FILTER=<ID={},Description="{}">)", filter->name, filter->description));
  }
  for (int contig = 0; contig < reads.contig_count(); ++contig) {
    lines.push_back(contig_line(reads.contig_name(contig), reads.contig_length(contig)));
  }
  return make_vcf_header(sample, lines);
}

/// Lists only the reference and the genotype's alleles.
std::string vcf_line(const std::string& contig, const Variant& variant) {
  std::string alleles = variant.alleles.substr(0, 1);
  std::vector<int> depths = {variant.depths[0]};
  std::vector<std::size_t> genotype;
  for (const int allele : variant.genotype.alleles) {
    const auto index = static_cast<std::size_t>(allele);
    if (alleles.find(variant.alleles[index]) == alleles.npos) {
      alleles += variant.alleles[index];
      depths.push_back(variant.depths[index]);
    }
    genotype.push_back(alleles.find(variant.alleles[index]));
  }
  return fmt::format("{}\t{}\t.\t{}\t{}\t{:.1f}\t{}\t.\tGT:GQ:DP:AD\t{}:{}:{}:{}", contig,
                     variant.position + 1, alleles[0], fmt::join(alleles.substr(1), ","),
                     variant.genotype.quality, variant.filter ? variant.filter->name : "PASS",
                     fmt::join(genotype, "/"), variant.genotype.genotype_quality, variant.depth,
                     fmt::join(depths, ","));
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
    ContigCaller caller(reference.bases(name), platform);
    while (Record read = reads.next_on(contig)) {
      caller.add(std::move(read));
      reads.report_progress(context);
    }
    for (const Variant& variant : caller.finish()) {
      out.write(vcf_line(name, variant));
      passed += variant.filter ? 0 : 1;
    }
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
