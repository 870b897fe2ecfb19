// Inputs that have had part of the work done already.

#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Shortcuts : public Sandbox {
 protected:
  void SetUp() override {
    REQUIRE_DATA();
    ok("cp $DATA/hifi/snurf/{reads.bam,ref.fa} .");
  }

  std::string run(const std::string& cells, const std::string& options, int status = 0) {
    write("sheet.tsv", "Group_ID,Sample_ID,Type,Path,VCF\nG,S,hifi," + cells + "\n");
    return fails(
        status,
        "ccsflow run ccsmethphase --input sheet.tsv --genome ref.fa --cf_mode count " + options);
  }
  std::set<std::string> steps() const {
    std::set<std::string> names;
    for (const Json& task : last_tasks()) names.insert(task["step"].get<std::string>());
    return names;
  }
  static auto lacks(const char* step) { return Not(::testing::Contains(step)); }
};

TEST_F(Shortcuts, ExistingAlignmentsAndTagsAreUsedFromBamOrCram) {
  ok("samtools view -C -T ref.fa -o reads.cram reads.bam; rm ref.fa.fai; samtools sort -n -o "
     "by_name.bam reads.bam");
  for (const std::string file : {"reads.bam", "reads.cram", "by_name.bam"}) {
    EXPECT_THAT(
        run(file, "--run_clair3 false --run_whatshap false --cf_rules ccsmeth --outdir out"),
        HasSubstr("keeping its alignment"));
    EXPECT_THAT(steps(), ::testing::AllOf(lacks("align"), lacks("index"), lacks("haplotag")));
    ok("zcat $DATA/hifi/snurf/expected/count.hp1.bed.gz | cmp - "
       "out/test/mods_freq/G.S.freq.count.hp1.bed");
    EXPECT_EQ(table("out/test/diff_methyl/*.autosomes_cf0.2.bed").at(0).back(), "24864237");
  }
  ok("ccsflow stage ccsmeth.call_freq --reads reads.cram --reference ref.fa --mode count; cmp "
     "freq.count.hp1.bed out/test/mods_freq/*hp1.bed");
  run("reads.cram", "--realign");
  EXPECT_THAT(steps(), ::testing::Contains("align"));
}

TEST_F(Shortcuts, AnAlignmentToAnotherGenomeIsRefusedUnlessItIsNotUsed) {
  ok("samtools view -h reads.bam | sed 's/LN:36259/LN:40000/' | samtools view -b -o other.bam");
  EXPECT_THAT(run("other.bam", "", 2),
              ::testing::ContainsRegex("other.bam: it is aligned to another reference: .* has "
                                       "40000 bases there and 36259 in ref.fa.*--realign"));
  run("other.bam", "--run_align false");
  run("other.bam", "--realign");
  EXPECT_THAT(steps(), lacks("adopt"));
}

TEST_F(Shortcuts, ASampleCanBringItsOwnVcf) {
  run("reads.bam", "--outdir called");
  ok("cp called/test/vcf/snv_called/*.gz unphased.vcf.gz; gzip -dc "
     "called/test/vcf/phase_phased/*.gz | "
     "awk -v OFS='\\t' '!/^##/ { $11 = $10; $10 = /^#/ ? \"mother\" : \"./.\" } 1' > family.vcf");
  run("reads.bam,unphased.vcf.gz", "--outdir unphased");
  EXPECT_THAT(steps(), ::testing::AllOf(lacks("call_snvs"), ::testing::Contains("phase")));
  EXPECT_THAT(run("reads.bam,family.vcf", "--outdir phased"),
              HasSubstr("using the phased variants in family.vcf"));
  EXPECT_THAT(steps(), ::testing::AllOf(lacks("call_snvs"), lacks("phase")));
  ok("diff -r {called,unphased}/test/mods_freq; diff -r {called,phased}/test/mods_freq");

  ok("awk -v OFS='\\t' '!/^#/ { $2 += 1 } 1' family.vcf > shifted.vcf; sed 's/\\tS$/\\tT/' "
     "family.vcf > strangers.vcf");
  EXPECT_THAT(run("reads.bam,shifted.vcf", "", 1),
              HasSubstr("shifted.vcf: it is for another reference"));
  EXPECT_THAT(run("reads.bam,strangers.vcf", "", 2),
              HasSubstr("it has 2 samples, and must have one, or one named S"));
}

TEST_F(Shortcuts, CallingAloneNeedsNoAlignment) {
  run(data("hifi/fiberseq/revio.bam"),
      "--run_align false --ccsmeth_cm_model $DATA/models/random-v2-small.ckpt --outdir out");
  EXPECT_EQ(ok("cd out/test; find . -type f"), "./bam/G.S.revio.1.modbam.bam\n");
}

}  // namespace ccsflow::test
