#include <set>

#include "common/interfaces.hpp"
#include "common/parallel.hpp"
#include "common/tool_files.hpp"

namespace ccsflow::whatshap {
namespace {

using namespace bio;

constexpr const char* kTool = "whatshap";

/// The contigs that one WhatsHap process gets: a large one, or many small ones.
struct Shard {
  fs::path folder;
  std::set<std::string> contigs{};
  Census census{};
  std::uint64_t variants = 0;

  fs::path reads() const { return folder / "reads.bam"; }
  fs::path vcf() const { return folder / "variants.vcf.gz"; }
};

/// The variants that ccsmethphase gives WhatsHap.
bool is_passing_snv(const VcfReader& vcf) {
  return vcf.record().n_allele == 2 && bcf_is_snp(&vcf.record()) != 0 && vcf.passed();
}

class Shards {
 public:
  explicit Shards(const Context& context)
      : context_(context),
        reads_(context.inputs("reads"), context.threads()),
        reference_(context.input("reference"), context.scratch()) {
    reference_.expect_matching(reads_);
    split_reads();
    split_variants();
  }

  const std::vector<Shard>& all() const { return shards_; }
  /// After the shards' reads, this gives the unplaced ones.
  SortedReads& reads() { return reads_; }
  bcf_hdr_t* vcf_header() const { return vcf_header_.get(); }

  /// Runs WhatsHap on each shard that has both reads and variants.
  void run(const std::vector<std::string>& command, const char* answer) const {
    const fs::path fasta = staged_reference(context_, reference_);
    for_each_index(context_.threads(), shards_.size(), [&](std::size_t index) {
      const Shard& shard = shards_[index];
      if (!is_workable(shard)) return;
      std::vector<std::string> arguments = command;
      arguments.insert(arguments.end(), {"--ignore-read-groups", "--reference", fasta, "--output",
                                         shard.folder / answer, shard.vcf(), shard.reads()});
      context_.run_tool(kTool, arguments);
    });
  }

  static bool is_workable(const Shard& shard) {
    return shard.variants > 0 && shard.census.primary > 0;
  }

 private:
  void split_reads() {
    const hts_pos_t least = context_.integer("shard_bases");
    for (int contig = 0; contig < reads_.contig_count();) {
      Shard& shard =
          shards_.emplace_back(Shard{context_.scratch() / std::to_string(shards_.size())});
      fs::create_directory(shard.folder);
      BamWriter out(shard.reads(), reads_.header(), BamWriter::Purpose::kForTool,
                    context_.threads());
      for (hts_pos_t bases = 0; bases < least && contig < reads_.contig_count();
           bases += reads_.contig_length(contig++)) {
        shard.contigs.insert(reads_.contig_name(contig));
        while (const Record read = reads_.next_on(contig)) {
          remove_tags(*read, {"HP", "PS", "PC"});
          shard.census.add(*read);
          out.write(*read);
        }
      }
      out.close();
    }
  }

  void split_variants() {
    VcfReader in(context_.input("vcf"));
    // WhatsHap stops at a read whose contig the header lacks.
    for (int contig = 0; contig < reads_.contig_count(); ++contig)
      bcf_hdr_append(in.header(),
                     contig_line(reads_.contig_name(contig), reads_.contig_length(contig)).c_str());
    bcf_hdr_append(in.header(), kPhaseSetLine);
    check_write(bcf_hdr_sync(in.header()) == 0, context_.scratch());
    std::map<std::string, std::size_t> shard_of;
    std::vector<VcfWriter> writers;
    for (const Shard& shard : shards_) {
      for (const std::string& contig : shard.contigs) shard_of[contig] = writers.size();
      writers.emplace_back(shard.vcf(), in.header());
    }
    while (in.next()) {
      if (!is_passing_snv(in)) continue;
      if (!shard_of.contains(in.contig()))
        reject(context_.input("vcf"), "its contig {} is not among those of the reads", in.contig());
      writers[shard_of[in.contig()]].write(in.record());
      ++shards_[shard_of[in.contig()]].variants;
    }
    for (VcfWriter& writer : writers) writer.close();
    vcf_header_ = repeatable_header(in.header());
  }

  const Context& context_;
  SortedReads reads_;
  Reference reference_;
  std::vector<Shard> shards_;
  VcfHeader vcf_header_;
};

void phase(const Context& context) {
  const Shards shards(context);
  shards.run({"phase"}, "phased.vcf");
  VcfWriter out(context.output("vcf"), shards.vcf_header());
  for (const Shard& shard : shards.all()) {
    const fs::path answer = Shards::is_workable(shard) ? shard.folder / "phased.vcf" : shard.vcf();
    from_tool("WhatsHap", answer, [&] {
      VcfReader in(answer);
      const std::uint64_t count = copy_records(in, out);
      if (count != shard.variants)
        reject(answer, "it has {} of the {} variants", count, shard.variants);
    });
  }
  out.close();
}

void haplotag(const Context& context) {
  Shards shards(context);
  shards.run({"haplotag", "--tag-supplementary"}, "tagged.bam");
  Header header = shards.reads().header();
  add_program(header, "whatshap.haplotag",
              "whatshap haplotag --ignore-read-groups --tag-supplementary");
  BamWriter out(context.output("bam"), std::move(header), BamWriter::Purpose::kResult,
                context.threads());
  std::uint64_t tagged = 0;
  for (const Shard& shard : shards.all()) {
    const fs::path answer =
        Shards::is_workable(shard) ? shard.folder / "tagged.bam" : shard.reads();
    Census returned;
    from_tool("WhatsHap", answer, [&] {
      for (BamReader in(answer); const Record read = in.next();) {
        returned.add(*read);
        tagged += integer_tag(*read, "HP") ? 1 : 0;
        out.write(*read);
      }
    });
    returned.expect_same(shard.census, "WhatsHap");
    fs::remove_all(shard.folder);
  }
  while (const Record read = shards.reads().next()) out.write(*read);
  out.close();
  context.metric("tagged records", tagged);
}

Stage sharded(Stage stage) {
  stage.parameters.push_back(integer(
      "shard_bases", "10000000", "Small contigs share a WhatsHap process up to this length", "1"));
  return stage;
}

}  // namespace

CCSFLOW_PLUGIN("Phasing and haplotagging with WhatsHap, a contig to each process",
               sharded(phase_stage("Phase the SNVs that passed their filters", {kTool}, phase)),
               sharded(haplotag_stage("Tag reads with their haplotype and phase set", {kTool},
                                      haplotag)))

}  // namespace ccsflow::whatshap
