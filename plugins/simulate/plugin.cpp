#include <cmath>

#include "ccsflow/plugin.hpp"
#include "lib/hts/vcf.hpp"
#include "lib/mods/bedmethyl.hpp"
#include "simulate/score.hpp"
#include "simulate/sequencer.hpp"

namespace ccsflow::simulate {
namespace {

using namespace bio;

void write_truth(const Context& context, const std::vector<Chromosome>& genome) {
  constexpr std::size_t kLineWidth = 60;
  constexpr std::uint32_t kTruthCoverage = 100;
  std::vector<std::string> lines;
  lines.reserve(genome.size());
  for (const Chromosome& chromosome : genome) {
    lines.push_back(contig_line(chromosome.name, std::ssize(chromosome.reference)));
  }
  const VcfHeader header = make_vcf_header("simulated", lines);
  VcfWriter vcf(context.output("vcf"), header.get());
  TextWriter fasta(context.output("reference"));
  TextWriter regions(context.output("regions"));
  TextWriter levels(context.output("methylation"));
  TextWriter imprinted(context.output("imprinted"));
  imprinted.write("chromosome\tstart\tend\torigin\tname\n");
  for (const Chromosome& chromosome : genome) {
    const std::string_view bases = chromosome.reference;
    fasta.print(">{}\n", chromosome.name);
    for (std::size_t i = 0; i < bases.size(); i += kLineWidth) {
      fasta.print("{}\n", bases.substr(i, kLineWidth));
    }
    for (const Snv& snv : chromosome.snvs) {
      const char own = bases[snv.position];
      if (snv.bases == std::array{own, own}) continue;
      vcf.write(fmt::format("{}\t{}\t.\t{}\t{}\t.\tPASS\t.\tGT\t{:d}|{:d}", chromosome.name,
                            snv.position + 1, own, snv.bases[snv.bases[0] == own ? 1 : 0],
                            snv.bases[0] != own, snv.bases[1] != own));
    }
    for (const PlantedRegion& region : chromosome.planted) {
      regions.print("{}\t{}\t{}\tplanted\n", chromosome.name, region.start, region.end);
      imprinted.print("{0}\t{1}\t{2}\t{3}\tplanted_{0}_{1}\n", chromosome.name, region.start,
                      region.end, region.methylated_haplotype == 0 ? "Paternal" : "Maternal");
    }
    std::vector<MethylRow> rows;
    for (std::size_t i = bases.find("CG"); i != bases.npos; i = bases.find("CG", i + 2)) {
      rows.push_back({static_cast<std::int64_t>(i), kTruthCoverage,
                      static_cast<int>(std::lround(100 * chromosome.mean_methylation[i]))});
    }
    write_methyl_rows(levels, chromosome.name, rows);
  }
  vcf.close();
  for (TextWriter* file : {&fasta, &regions, &levels, &imprinted}) file->close();
}

void sample(const Context& context) {
  Random random(static_cast<std::uint64_t>(context.integer("seed")));
  const std::int64_t contigs = context.integer("contigs");
  const auto length = static_cast<std::size_t>(context.integer("length"));
  const std::string state = context.text("methylation");
  const std::string member = context.text("member");
  std::optional<std::size_t> parent;
  if (member != "child") parent = member == "father" ? 0 : 1;
  std::vector<Chromosome> genome;
  for (std::int64_t i = 1; i <= contigs; ++i) {
    Chromosome& chromosome = genome.emplace_back(make_chromosome(
        fmt::format("sim{}", i), length,
        {context.flag("difficult"), i > contigs - context.integer("haploid"), parent}, random));
    if (state == "natural") continue;
    for (auto* levels : {&chromosome.methylation.front(), &chromosome.methylation.back(),
                         &chromosome.mean_methylation}) {
      std::ranges::fill(*levels, state == "all" ? 1.0F : 0.0F);
    }
    chromosome.planted.clear();
  }
  write_truth(context, genome);

  const std::string header = fmt::format(
      "@HD\tVN:1.6\tSO:unknown\n@RG\tID:simulated\tPL:PACBIO\tPU:{}\tSM:simulated\tDS:READTYPE="
      "CCS\n@CO\tSimulated by ccsflow\n",
      kMovie);
  BamWriter out(context.output("reads"), parse_header(header), BamWriter::Purpose::kIntermediate,
                context.threads());
  const ReadSettings settings{context.number("read_length"), context.text("signal") == "kinetics"};
  const double wanted = context.number("coverage") * static_cast<double>(length * genome.size());
  std::size_t serial = 0;
  for (double bases = 0; bases < wanted;) {
    const Record read = sequence_read(genome[random() % genome.size()], settings, ++serial, random);
    out.write(*read);
    context.progress((bases += read->core.l_qseq) / wanted, serial, "reads");
  }
  out.close();
}

}  // namespace

CCSFLOW_PLUGIN(
    "Simulated samples with a known truth, for the demo, tests and benchmarks",
    Stage{
        .name = "sample",
        .help = "Simulate a diploid genome and its HiFi reads",
        .parameters =
            {integer("length", "200000", "Bases in each contig", "2000", "1000000000"),
             integer("contigs", "1", "How many contigs", "1", "100000"),
             number("coverage", "30", "Mean depth", "0.01", "10000"),
             number("read_length", "12000", "Mean read length", "1000", "100000"),
             text("signal", "kinetics", "What the reads carry", "kinetics|calls"),
             text("methylation", "natural", "With planted allele-specific regions, or a control",
                  "natural|all|none"),
             flag("difficult", "Add indels, segmental duplications and runs of homozygosity"),
             integer("haploid", "0", "How many of the contigs, the last ones, are haploid", "0"),
             text("member", "child",
                  "One seed gives a trio; the child's first haplotype is the father's",
                  "child|father|mother"),
             integer("seed", "1", "Equal seeds give equal samples", "0")},
        .outputs = {{"reads", "simulated.bam", "Unaligned reads"},
                    {"reference", "simulated.fa", "The reference"},
                    {"vcf", "truth.vcf.gz", "The true SNVs, phased"},
                    {"regions", "truth.regions.bed", "The planted regions"},
                    {"imprinted", "truth.imprinted.tsv", "The same, with the methylated parent"},
                    {"methylation", "truth.methylation.bed", "bedMethyl of the true frequencies"}},
        .run = sample},
    Stage{.name = "score",
          .help = "Say how much of a simulated sample's truth was recovered",
          .inputs = {file("truth_vcf", "The true SNVs"),
                     file("truth_regions", "The planted regions"), file("vcf", "The phased calls"),
                     file("regions", "BED of the regions that were called")},
          .outputs = {{"text", "recovered.txt", "A few lines of counts"}},
          .run = score})

}  // namespace ccsflow::simulate
