// The checks on genotypes and contigs, as the workflow routes them.

#include "tests/support/diploid.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class SampleChecks : public Sandbox {
 protected:
  SampleChecks() { person.write_fasta(path("ref.fa")); }

  /// Each row is Sample_ID, Path and VCF.
  std::string run(const Strings& rows, int status, const std::string& options = "") const {
    std::string sheet = "Group_ID,Type,Sample_ID,Path,VCF\n";
    for (const std::string& row : rows) sheet += "G,hifi," + row + "\n";
    write("sheet.csv", sheet);
    return fails(
        status,
        "ccsflow run ccsmethphase --input sheet.csv --genome ref.fa --cf_mode count --outdir out " +
            options);
  }

  const Diploid person;
};

TEST_F(SampleChecks, NothingIsPublishedForASampleOfTwoPeopleOrWithAnothersVcf) {
  const Diploid stranger(2);
  unsigned seed = 0;
  for (const char* name : {"a.bam", "b.bam", "c.bam", "d.bam"}) {
    person.write_bam(path(name), {.coverage = 12, .seed = ++seed});
  }
  stranger.write_bam(path("stranger.bam"), {.coverage = 12, .seed = 9});
  write("stranger.vcf", stranger.vcf(Diploid::unphased));
  const std::string output = run(
      {"one,a.bam,", "one,b.bam,", "two,c.bam,", "two,stranger.bam,", "swap,d.bam,stranger.vcf"}, 1,
      "--batch_megabytes 0.05");
  EXPECT_THAT(output,
              ::testing::AllOf(
                  HasSubstr("two different people"), HasSubstr("c.bam"), HasSubstr("stranger.bam"),
                  HasSubstr("stranger.vcf: the reads of the sample swap do not support")));
  EXPECT_EQ(ok("find out/test -name 'G.*' -printf '%f\\n' | cut -d . -f 2 | sort -u"), "one\n");
}

TEST_F(SampleChecks, ATumourIsToldOfItsImbalanceOnceWithOrWithoutItsNormalsVcf) {
  person.write_bam(path("a.bam"), {.coverage = 60, .second_share = 0.1});
  person.write_bam(path("b.bam"), {.coverage = 40, .second_share = 0.05, .seed = 2});
  write("normal.vcf", person.vcf(Diploid::unphased));
  const std::string output =
      run({"called,a.bam,", "given,b.bam,normal.vcf"}, 0, "--run_call_freq false");
  write("log", output);
  EXPECT_EQ(ok("grep -c 'widespread allelic imbalance' log"), "2\n") << output;
}

TEST_F(SampleChecks, AnAltContigEmptiesNothingUnlessReadsAreAlignedToIt) {
  person.write_bam(path("reads.bam"), {.coverage = 8});
  write("ref.fa",
        read("ref.fa") + ">c1_copy_alt\n" + person.reference.substr(10'000, 40'000) + "\n");
  write("regions.bed", "c1\t30000\t31000\tH19\n");
  const auto sites = [&] {
    return std::stoi(ok("grep -c '^c1\\s' out/test/mods_freq/*count.all.bed"));
  };
  EXPECT_THAT(run({"S,reads.bam,"}, 0, "--realign"), HasSubstr("--keep_alt_contigs"));
  const int all = sites();
  EXPECT_GT(all, 3500);
  run({"S,reads.bam,"}, 0, "--realign --keep_alt_contigs");
  EXPECT_LT(sites(), all * 2 / 3);
  ok("cp out/test/bam/*.bam on_alt.bam");
  EXPECT_THAT(run({"S,on_alt.bam,"}, 0, "--imprinted_regions regions.bed"),
              HasSubstr("H19 (c1:30000-31000)"));
  EXPECT_EQ(table("out/test/imprinting/G.S.alt_losses.bed").size(), 2);
}

}  // namespace ccsflow::test
