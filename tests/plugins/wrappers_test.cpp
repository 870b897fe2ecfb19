#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Wrapper : public Sandbox {
 protected:
  void SetUp() override {
    REQUIRE_DATA();
    install_stand_ins();
  }

  const std::string snurf_ =
      " --reads $DATA/hifi/snurf/reads.bam --reference $DATA/hifi/snurf/ref.fa";
};

TEST_F(Wrapper, Pbmm2sSilentFailuresAreCaught) {
  const std::string align = "ccsflow stage pbmm2.align" + snurf_;
  EXPECT_THAT(fails(1, "PBMM2_FAULT=batch " + align),
              HasSubstr("pbmm2 was given 36 reads and returned 28"));
  EXPECT_THAT(fails(1, "PBMM2_FAULT=tags " + align),
              HasSubstr("35 reads with MM and ML tags and returned 0"));
  EXPECT_THAT(fails(1, "PBMM2_FAULT=truncate " + align),
              HasSubstr("pbmm2 failed, although it exited with 0"));
  EXPECT_THAT(fails(2, "PBMM2_VERSION=1.7.0 " + align), HasSubstr("needs 1.9.0 or later"));
  EXPECT_FALSE(exists("aligned.bam"));
}

TEST_F(Wrapper, Pbmm2AlignsReadsOfAnInstrumentThatItDoesNotKnow) {
  ok(R"(samtools view -h $DATA/hifi/snurf/reads.bam | sed -E '/^@RG/ { s/\tPM:[^\t]*//; s/$/\tPM:VEGA/ }' | samtools view -b -o vega.bam
        ccsflow stage pbmm2.align --reads vega.bam --reference $DATA/hifi/snurf/ref.fa)");
  EXPECT_THAT(ok("samtools view -H aligned.bam"), HasSubstr("PM:VEGA"));
}

TEST_F(Wrapper, Clair3sSilentFailuresAreCaught) {
  const std::string call = "ccsflow stage clair3.call" + snurf_;
  EXPECT_THAT(fails(1, "CLAIR3_FAULT=nothing " + call),
              HasSubstr("merge_output.vcf.gz: it is missing"));
  EXPECT_THAT(fails(1, "CLAIR3_FAULT=crash " + call), HasSubstr("Traceback"));
  EXPECT_THAT(fails(1, "CLAIR3_FAULT=truncate " + call), HasSubstr("it is truncated"));
  EXPECT_EQ(ok("CLAIR3_FAULT=no_variants " + call + " &> log; tabix -l variants.vcf.gz"), "");
}

TEST_F(Wrapper, Clair3GetsTheInstrumentsModelAndGivesRepeatableResults) {
  EXPECT_THAT(ok("ccsflow stage clair3.call --sample 'a $name' --outdir one" + snurf_),
              HasSubstr("model: hifi_sequel2"));
  ok("ccsflow stage clair3.call --sample 'a $name' --outdir two --model_folder "
     "stand_ins/models/hifi_revio" +
     snurf_ + "; cmp {one,two}/variants.vcf.gz");
  EXPECT_EQ(ok("bcftools query -l one/variants.vcf.gz"), "a $name\n");
  const std::string revio =
      "ccsflow stage clair3.call --reads $DATA/hifi/kinetics/reads.bam --reference "
      "$DATA/hifi/kinetics/ref.fa";
  EXPECT_THAT(ok(revio), HasSubstr("model: hifi_revio"));
  EXPECT_THAT(ok(revio + " --model /opt/models/hifi_sequel2"), HasSubstr("model: hifi_sequel2"));
  EXPECT_THAT(fails(2, "rm -r stand_ins/models/hifi_revio; " + revio),
              HasSubstr("Clair3 has no model hifi_revio"));
}

TEST_F(Wrapper, CcssSilentFailuresAreCaught) {
  set("CCS_HIFI", data("hifi/kinetics/reads.bam"));
  const std::string ccs = "ccsflow stage pbccs.ccs --reads $DATA/hifi/odd/";
  EXPECT_THAT(fails(1, "CCS_FAULT=kinetics " + ccs + "subreads.bam"), HasSubstr("has no kinetics"));
  EXPECT_THAT(fails(1, "CCS_FAULT=truncate " + ccs + "subreads.bam"), HasSubstr("it is truncated"));
  EXPECT_THAT(fails(2, ccs + "no-kinetics.bam"), HasSubstr("it holds no subreads"));
  write("stand_ins/ccs", "#!/bin/sh\necho 'ccs 1.2.3, the chess clock simulator'\n");
  EXPECT_THAT(fails(2, ccs + "subreads.bam"), HasSubstr("is another program"));
}

TEST_F(Wrapper, WhatsHapRunsByContigAndLosesNoRead) {
  REQUIRE_COMMAND("command -v whatshap");
  ok(R"(
    ccsflow stage simulate.sample --contigs 3 --length 30000 --read_length 8000 --coverage 16 --signal calls
    (sed '/>sim3/,$d' simulated.fa; printf '>bare\nACGTACGT\n') > ref.fa
    ccsflow stage minimap2.align --reads simulated.bam --reference ref.fa
    in=(--reads aligned.bam --reference ref.fa)
    ccsflow stage snv.call ${in[@]}
    for bases in 1 1000000; do
      ccsflow stage whatshap.phase ${in[@]} --vcf variants.vcf.gz --piece_bases $bases --outdir $bases
      ccsflow stage whatshap.haplotag ${in[@]} --vcf $bases/phased.vcf.gz --piece_bases $bases --outdir $bases
    done
    cmp {1,1000000}/phased.vcf.gz; cmp {1,1000000}/haplotagged.bam
    cmp <(samtools view aligned.bam | cut -f 1-4) <(samtools view 1/haplotagged.bam | cut -f 1-4)
    bcftools view -h variants.vcf.gz > none.vcf
    ccsflow stage whatshap.phase ${in[@]} --vcf none.vcf
    ccsflow stage whatshap.haplotag ${in[@]} --vcf phased.vcf.gz)");
  EXPECT_EQ(ok("samtools view -d HP 1/haplotagged.bam | cut -f 3 | uniq"), "sim1\nsim2\n");
  EXPECT_EQ(ok("samtools view -c -d HP haplotagged.bam"), "0\n");
}

}  // namespace ccsflow::test
