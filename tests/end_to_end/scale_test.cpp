// Simulated genomes of awkward shapes.

#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Scale : public Sandbox {
 protected:
  Scale() { write("sheet.tsv", "Group_ID\tSample_ID\tType\tPath\nG\tS\thifi\tsimulated.bam\n"); }

  void simulate(const std::string& options) const {
    ok("ccsflow stage simulate.sample --signal calls " + options);
  }
  void run(const std::string& options = "") const {
    ok("ccsflow run ccsmethphase --input sheet.tsv --genome simulated.fa --cf_mode count --outdir "
       "out " +
       options);
  }
  double number(const std::string& script) const { return std::stod(ok(script)); }
};

TEST_F(Scale, ResultsAreTheSameForAnySplitAndThreadCount) {
  REQUIRE_DATA();
  simulate("--contigs 5 --length 60000 --coverage 20 --read_length 5000 --difficult");
  ok("printf '>bare\\nACGT\\n' >> simulated.fa");
  const std::string command =
      "ccsflow run ccsmethphase --input sheet.tsv --genome simulated.fa --imprinted_regions "
      "truth.regions.bed ";
  ok(command + "--outdir whole --max_cpus 1; " + command +
     "--outdir split -w fresh --shard_megabases 0.13 --batch_megabytes 0.5");
  EXPECT_THAT(ran("fresh"),
              ::testing::IsSupersetOf(
                  {"call_snvs (G, S, contig sim3)", "phase_shard (G, S, contig sim5)",
                   "aggregate_shard (G, S, contig sim1)", "align (S, simulated.bam, 3)"}));
  ok("diff -r --exclude '*.calls' whole/test split/test");  // a store is a shard
}

TEST_F(Scale, BrowserTracksHoldTheSameFrequencies) {
  REQUIRE_COMMAND("/usr/bin/python3 -c 'import pyBigWig'");
  simulate("--contigs 2 --length 40000 --coverage 10");
  run();
  write("dump.py", R"py(
import sys, pyBigWig
signal = pyBigWig.open(sys.argv[1])
assert signal.stats("sim1", exact=False)[0] > 30
for contig in signal.chroms():
    for start, end, value in signal.intervals(contig):
        print(contig, start, end, int(value), sep="\t")
)py");
  ok(R"sh(
    for track in out/test/mods_freq/*.{hp1,all}.bed; do
      tabix $track.gz sim1 sim2 | cmp - $track
      /usr/bin/python3 dump.py ${track%bed}bw | cmp - <(cut -f 1-3,11 $track)
    done)sh");
}

TEST_F(Scale, TenThousandContigs) {
  simulate("--contigs 10000 --length 2000 --read_length 3000 --coverage 2");
  run("--shard_megabases 5");
  EXPECT_GT(number("cut -f 1 out/test/mods_freq/*.all.bed | uniq | wc -l"), 8000);
  EXPECT_LT(ran().size(), 100) << "tasks go by shard, and not by contig";
}

TEST_F(Scale, APileUpOfFiveThousand) {
  simulate("--length 6000 --read_length 3000 --coverage 5000");
  run();
  EXPECT_GT(number("cut -f 10 out/test/mods_freq/*.all.bed | sort -n | tail -n 1"), 4500);
  ok("cmp <(bcftools query -f '%POS %ALT\\n' truth.vcf.gz) <(bcftools query -f '%POS %ALT\\n' "
     "out/test/vcf/snv_called/*.gz)");
}

TEST_F(Scale, AContigOver512MegabasesGetsCsiIndexes) {
  simulate("--length 60000 --coverage 20");
  ok(R"(ccsflow stage minimap2.align --reads simulated.bam --reference simulated.fa
        samtools view -h aligned.bam | awk -v OFS='\t' '{ sub("LN:60000", "LN:540060000") } !/^@/ { $4 += 540000000 } 1' | samtools view -b -o simulated.bam
        (echo '>sim1'; head -c 540000000 /dev/zero | tr '\0' N | fold -w 6000; echo; tail -n +2 simulated.fa) > long.fa; mv long.fa simulated.fa)");
  run();
  ok("cd out/test; ls bam/*.csi vcf/*/*.csi mods_freq/*.csi");
  EXPECT_GT(number("samtools view -c out/test/bam/*.bam sim1:540030000-540030001"), 5);
  EXPECT_GT(number("tabix out/test/mods_freq/*.all.bed.gz sim1:540000000-540060000 | wc -l"), 500);
  EXPECT_NEAR(number("cut -f 2 out/test/diff_methyl/*.bed"), 540'043'750, 400);
}

TEST_F(Scale, CleanupKeepsThePeakOnDiskSmall) {
  simulate("--length 500000 --coverage 40");
  start("bash -c 'while sleep 0.02; do du -sbc work out 2> /dev/null | tail -n 1 >> sizes; done'");
  run("--cleanup --batch_megabytes 2");
  EXPECT_LT(number("sort -n sizes | tail -n 1"), 2.5 * number("stat -c %s out/test/bam/*.bam"));
}

TEST_F(Scale, HaploidSequenceHasNoAlleleSpecificRegions) {
  simulate("--contigs 2 --haploid 1 --length 400000 --difficult --seed 5");
  run();
  EXPECT_EQ(ok("tail -n +2 out/test/diff_methyl/*callDMR.txt | cut -f 1 | uniq"), "sim1\n");
}

TEST_F(Scale, ACpgThatOneHaplotypeLacksIsNotAlleleSpecificMethylation) {
  // Thirty methylated CpGs, of which haplotype 2 has lost every other one.
  std::array<std::string, 2> haplotypes;
  for (int i = 0; i < 30; ++i) {
    haplotypes[0] += "CGATTATA";
    haplotypes[1] += i % 2 == 0 ? "CGATTATA" : "TGATTATA";
  }
  std::string sam = "@SQ\tSN:c\tLN:240\n";
  for (std::size_t read = 0; read < 40; ++read) {
    const std::size_t cpgs = read % 2 == 0 ? 30 : 15;
    sam +=
        fmt::format("r{}\t0\tc\t1\t60\t240M\t*\t0\t0\t{}\t*\tHP:i:{}\tMM:Z:C+m.,{};\tML:B:C,{}\n",
                    read, haplotypes.at(read % 2), 1 + read % 2,
                    fmt::join(std::vector(cpgs, 0), ","), fmt::join(std::vector(cpgs, 250), ","));
  }
  write("simulated.bam", sam);
  write("simulated.fa", ">c\n" + haplotypes[0] + "\n");
  run("--run_whatshap false --run_clair3 false");
  EXPECT_EQ(table("out/test/mods_freq/*.hp2.bed").size(), 15);
  EXPECT_EQ(table("out/test/diff_methyl/*callDML.txt").size(), 1);
}

}  // namespace ccsflow::test
