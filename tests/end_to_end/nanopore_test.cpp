#include "tests/support/testing.hpp"

namespace ccsflow::test {

class NanoporeWorkflow : public Sandbox {
 protected:
  void SetUp() override { REQUIRE_DATA(); }

  void simulate(int length, int coverage) const {
    ok(fmt::format(
        "ccsflow stage simulate.sample --length {} --coverage {} --read_length 8000 "
        "--signal calls --seed 3; ccsflow stage nanopore.simulate --reads simulated.bam",
        length, coverage));
  }
  std::string run(const std::string& row, const std::string& options = "") const {
    write("sheet.tsv", "Group_ID\tSample_ID\tPath\tSignal\nG\tS\t" + row + "\n");
    return "ccsflow run nanopore --input sheet.tsv --genome simulated.fa --imprinted_regions "
           "truth.regions.bed " +
           options;
  }

  void expect_truth(const std::string& folder) const {
    ok("ccsflow stage simulate.score --truth_vcf truth.vcf.gz --truth_regions truth.regions.bed "
       "--vcf " +
       folder + "/test/vcf/phase_phased/*.vcf.gz --regions " + folder +
       "/test/diff_methyl/*.confident.bed");
    const std::string recovered = read("recovered.txt");
    EXPECT_THAT(recovered, HasSubstr("with 0 switch errors"));
    EXPECT_THAT(recovered, HasSubstr("2 of 2 planted, with 0 elsewhere"));
    const Strings counts = split(ok("sed -n 2p recovered.txt | grep -oE '[0-9]+'"), '\n');
    ASSERT_EQ(counts.size(), 3);
    EXPECT_GE(std::stod(counts[0]), 0.93 * std::stod(counts[1])) << recovered;
    EXPECT_LE(std::stod(counts[2]), 0.05 * std::stod(counts[1])) << recovered;
    EXPECT_TRUE(exists(folder + "/test/imprinting/G.S.imprinting.tsv"));
  }
};

TEST_F(NanoporeWorkflow, FindsPlantedRegionsFromSignalAndFromAModbam) {
  simulate(100'000, 30);
  ok("samtools view -x MM -x ML -x MN -o bare.bam basecalls.bam");
  ok(run("bare.bam\tsimulated.blow5", "--batch_megabytes 1.5 --outdir signal"));
  expect_truth("signal");
  EXPECT_GT(split(ok("ls signal/test/calls/G.S.bare.*.methylation_calls.tsv"), '\n').size(), 1);
  EXPECT_THAT(read("signal/test/report.html"), HasSubstr("profile hidden Markov model"));

  ok(run("basecalls.bam", "--outdir modbam"));
  expect_truth("modbam");
  EXPECT_FALSE(exists("modbam/test/calls"));
  EXPECT_THAT(ok("samtools view -H modbam/test/bam/*.bam"), HasSubstr("map-ont"));
}

TEST_F(NanoporeWorkflow, KeepsARealAlignmentAndReportsSkippedReads) {
  write("sheet.tsv", fmt::format("Group_ID\tSample_ID\tPath\tSignal\nG\tS\t{0}/reads.bam\t{0}\n",
                                 data("nanopore/ecoli-r94").string()));
  ok("ccsflow run nanopore --input sheet.tsv --genome $DATA/nanopore/ecoli-ref/*.fa.gz "
     "--batch_megabytes 0.1 --run_clair3 false --outdir out");
  EXPECT_EQ(ok("cat out/test/calls/*.tsv | grep -vc ^chromosome"), "19862\n");
  EXPECT_THAT(read("out/test/report.html"), HasSubstr("secondary, duplicate or without bases"));
  EXPECT_LT(
      std::stod(ok("awk '{ sum += $11 } END { print sum / NR }' out/test/mods_freq/*all.bed")), 3)
      << "the sample is unmethylated";
}

TEST_F(NanoporeWorkflow, RefusesWhatItCannotCallBeforeAnyWork) {
  simulate(10'000, 2);
  ok("samtools view -x MM -x ML -o bare.bam basecalls.bam");
  write("run.pod5", "\x8BPOD\r\n\x1A\n");
  EXPECT_THAT(fails(2, run("bare.bam")), HasSubstr("no 5mC calls in MM and ML, and no signal"));
  EXPECT_THAT(fails(2, run("bare.bam\trun.pod5")), HasSubstr("blue-crab"));
  EXPECT_THAT(fails(2, run("bare.bam\tsimulated.blow5", "--table $DATA/assets/*gpc*")),
              HasSubstr("counted only at CpGs"));
  EXPECT_THAT(fails(2, run("basecalls.bam", "--cf_mode aggregate")), HasSubstr("count"));
  set("CCSFLOW_ASSETS", path("none"));
  // A modBAM needs no pore table, and so short a genome has no planted region.
  EXPECT_THAT(ok(run("basecalls.bam") + "--run_clair3 false"),
              HasSubstr("imprinting is not judged"));
}

}  // namespace ccsflow::test
