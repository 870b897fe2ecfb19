#include <random>

#include "lib/base/text_file.hpp"
#include "lib/hts/bam.hpp"
#include "lib/mods/modifications.hpp"
#include "nanopore_lab/stages.hpp"

namespace ccsflow::nanopore {
namespace {

using namespace bio;

constexpr std::size_t kMoleculeLength = 3000;

/// Runs of either state, drawn for each molecule, so that the sequence says nothing of a label.
ModificationCalls draw_states(std::string_view bases, std::mt19937_64& random) {
  constexpr std::uint64_t kSitesInRun = 50;
  ModificationCalls states;
  bool methylated = random() % 2 == 0;
  for (std::size_t at = bases.find("CG"); at != bases.npos; at = bases.find("CG", at + 2)) {
    methylated = methylated != (random() % kSitesInRun == 0);
    states.push_back(
        {static_cast<std::int32_t>(at), static_cast<std::uint8_t>(methylated ? 255 : 0)});
  }
  return states;
}

void draw_molecules(const Context& context) {
  constexpr std::size_t kLine = 80;
  std::mt19937_64 random(static_cast<std::uint64_t>(context.integer("seed")));
  std::string genome(static_cast<std::size_t>(context.integer("length")), 'N');
  for (char& base : genome) base = "ACGT"[random() % 4];
  TextWriter fasta(context.output("reference"));
  fasta.write(">simulated\n");
  for (std::size_t at = 0; at < genome.size(); at += kLine) {
    fasta.print("{}\n", genome.substr(at, kLine));
  }
  fasta.close();

  BamWriter out(context.output("reads"),
                parse_header(fmt::format("@HD\tVN:1.6\tSO:coordinate\n@SQ\tSN:simulated\tLN:{}\n",
                                         genome.size())),
                BamWriter::Purpose::kIntermediate, context.threads());
  const auto count = static_cast<std::size_t>(context.number("coverage") *
                                              static_cast<double>(genome.size()) / kMoleculeLength);
  const std::uint32_t cigar = bam_cigar_gen(kMoleculeLength, BAM_CMATCH);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t start = i * (genome.size() - kMoleculeLength) / count;
    const std::string name = fmt::format("molecule{}", i);
    const Record read = new_record();
    if (bam_set1(read.get(), name.size(), name.data(), i % 2 == 0 ? 0 : BAM_FREVERSE, 0,
                 static_cast<hts_pos_t>(start), 60, 1, &cigar, -1, -1, 0, kMoleculeLength,
                 &genome[start], nullptr, 0) < 0) {
      throw std::bad_alloc();
    }
    const std::string bases = original_sequence(*read);
    write_cpg_calls(*read, bases, draw_states(bases, random));
    out.write(*read);
  }
  out.close();
}

}  // namespace

Stage molecules_stage() {
  return {
      .name = "nanopore.molecules",
      .help = "Simulate a genome of uniform bases, and molecules with half their CpGs methylated",
      .parameters = {integer("length", "500000", "Of the genome", "10000", "1000000000"),
                     number("coverage", "12", "By molecules of 3 kb", "1", "10000"), kLearningSeed},
      .outputs = {{"reference", "simulated.fa", "The genome"},
                  {"reads", "molecules.bam", "Aligned and labelled, for nanopore.simulate"}},
      .run = draw_molecules};
}

}  // namespace ccsflow::nanopore
