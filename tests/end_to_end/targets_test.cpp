// Runs that are restricted to a panel or a locus.

#include "lib/tables/imprinting_tables.hpp"
#include "tests/support/diploid.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class TargetedRun : public Sandbox {
 protected:
  TargetedRun() { use({"reads.bam"}); }

  void use(const Strings& files) const {
    std::string sheet = "Group_ID,Sample_ID,Type,Path\n";
    for (const std::string& file : files) sheet += "G,S,hifi," + file + "\n";
    write("sheet.csv", sheet);
  }
  void small_sample() const {
    person.write_fasta(path("ref.fa"));
    person.write_bam(path("reads.bam"), {});
  }
  static std::string command(const std::string& outdir, const std::string& options) {
    return fmt::format(
        "ccsflow run ccsmethphase --input sheet.csv --genome ref.fa --cf_mode count --outdir {} {}",
        outdir, options);
  }
  std::string counts(const std::string& outdir) const {
    return read(outdir + "/test/mods_freq/G.S.freq.count.all.bed");
  }

  const Diploid person;
};

TEST_F(TargetedRun, APanelHasTheWholeRunsCountsOnTargetAndNothingElse) {
  small_sample();
  // Unsorted, overlapping, close enough to share reads, and past the end.
  write("panel.bed",
        "c1\t24000\t26000\tB\nchrc1\t20000\t22000\tA\nc1\t25000\t27000\nc1\t59000\t70000\tend\n");
  ok(command("whole", ""));
  const std::string output = ok(command("out", "--targets panel.bed --target_flank 500"));
  write("merged.bed", "c1\t20000\t22000\nc1\t24000\t27000\nc1\t59000\t60000\n");
  EXPECT_GT(counts("out").size(), 1000);
  EXPECT_EQ(counts("out"), ok("tabix -R merged.bed whole/test/mods_freq/*.count.all.bed.gz"));

  write("flanked.bed", "c1\t19500\t22500\nc1\t23500\t27500\nc1\t58500\t60000\n");
  EXPECT_EQ(ok("samtools view out/test/bam/*.bam | cut -f 1"),
            ok("samtools view -L flanked.bed whole/test/bam/*.bam | cut -f 1"));
  EXPECT_EQ(ok("bcftools query -f '%POS [%GT]\\n' out/test/vcf/snv_called/*.gz"),
            ok("bcftools query -f '%POS [%GT]\\n' -T flanked.bed whole/test/vcf/snv_called/*.gz"));

  const Table depth = table("out/test/targets/G.S.depth.tsv");
  ASSERT_EQ(depth.size(), 5);
  EXPECT_THAT(std::span(depth[4]).first(4), ElementsAre("c1", "59000", "60000", "end"));
  for (const Strings& row : std::span(depth).subspan(1)) {
    const std::string place = fmt::format("c1:{}-{}", std::stoi(row[1]) + 1, row[2]);
    EXPECT_EQ(row[4] + "\n", ok("samtools view -c reads.bam " + place));
    EXPECT_EQ(fmt::format("{} {} {}", row[5], row[6], row[7]),
              ok("samtools depth -a -r " + place + R"( reads.bam | awk '
                 NR == 1 || $3 < min { min = $3 } { sum += $3; deep += $3 >= 10 }
                 END { printf "%.2f %d %.4f", sum / NR, min, deep / NR }')"));
  }
  EXPECT_THAT(output, HasSubstr("4 targets of 6000 bases"));
  EXPECT_THAT(ok("cat $(find out/test -name '*.html')"), HasSubstr("Under 10x: end ("));
  // The thin ends of the reads that were kept do not count.
  EXPECT_THAT(ok("cat $(find out/test -name '*.html')"), HasSubstr("The reads are good: 30x deep"));

  write("panel.bed", "c1\t20000\t22000\n");
  ok(command("out", "--targets panel.bed --target_flank 500"));
  EXPECT_EQ(counts("out"), ok("tabix whole/test/mods_freq/*.count.all.bed.gz c1:20001-22000"));
}

TEST_F(TargetedRun, AnyKindOfInputGivesTheSameLocus) {
  small_sample();
  const std::string locus = "--targets c1:20,001-30,000 --batch_megabytes 0.05";
  ok(command("indexed", locus));
  ok(R"(cp reads.bam bare.bam
        samtools view -C -T ref.fa -o reads.cram reads.bam; rm ref.fa.fai
        samtools fastq -T MM,ML reads.bam > reads.fastq
        samtools view -b -e 'qname =~ "[02468]$"' -o even.bam -U odd.bam reads.bam; samtools index even.bam
        samtools fastq -T MM,ML odd.bam > odd.fastq)");
  for (const Strings& files :
       {Strings{"bare.bam"}, {"reads.cram"}, {"reads.fastq"}, {"even.bam", "odd.fastq"}}) {
    use(files);
    const std::string output = ok(command("out", locus));
    EXPECT_EQ(counts("out"), counts("indexed")) << files[0];
    EXPECT_EQ(output.find("no up-to-date index") != output.npos, files[0] == "bare.bam");
  }
}

TEST_F(TargetedRun, AnIndexedBamIsNeitherHashedNorReadElsewhereYetAChangeIsSeen) {
  small_sample();
  person.write_bam(path("second.bam"), {.coverage = 10, .seed = 2});
  use({"reads.bam", "second.bam"});
  const std::string run = command("out", "--targets c1:2001-3000 --target_flank 1000");
  ok(run);
  const std::string crate = ok("cat out/pipeline_info/*/ro-crate-metadata.json");
  EXPECT_THAT(crate, HasSubstr("/reads.bam.bai\""));
  EXPECT_THAT(crate, Not(HasSubstr("/reads.bam\"")));
  ok(run);
  EXPECT_THAT(ran(), IsEmpty());
  ok("touch reads.bam reads.bam.bai; " + run);
  EXPECT_THAT(ran(), ElementsAre("fetch_targets (S, reads.bam)"));
  const std::string before = counts("out");
  person.write_bam(path("reads.bam"), {.coverage = 20});
  ok(run);
  EXPECT_NE(counts("out"), before);

  // Damage in the middle of the file is met only by a target that lies there.
  ok("printf damage | dd of=reads.bam bs=1 seek=$(($(stat -c %s reads.bam) * 3 / 4)) conv=notrunc");
  const std::string fetch =
      "ccsflow stage targets.fetch --bam $PWD/reads.bam --index reads.bam.bai --targets t.bed";
  write("t.bed", "c1\t2000\t3000\n");
  ok(fetch);
  write("t.bed", "c1\t2000\t60000\n");
  EXPECT_THAT(fails(2, fetch), HasSubstr("reads.bam: it is corrupt"));
}

TEST_F(TargetedRun, ARowMayHaveNoReadOnTargetButASampleMayNot) {
  REQUIRE_DATA();
  ok(R"(ccsflow stage simulate.sample --length 10000 --contigs 3 --coverage 2 --read_length 2000
        mv simulated.fa ref.fa; ccsflow stage minimap2.align --reads simulated.bam --reference ref.fa
        for contig in sim1 sim2; do samtools view --write-index -o $contig.bam aligned.bam $contig; done)");
  use({"sim1.bam", "sim2.bam"});
  const std::string model = "--ccsmeth_cm_model $DATA/models/standin-v3.ckpt --targets ";
  ok(command("out", model + "sim1"));
  EXPECT_EQ(ok("cut -f 1 out/test/mods_freq/*.count.all.bed | uniq"), "sim1\n");
  EXPECT_THAT(fails(1, command("none", model + "sim3")),
              ::testing::AllOf(HasSubstr("no aligned read has usable 5mC calls"),
                               HasSubstr("the depth on target is 0.0x")));
}

TEST_F(TargetedRun, BadTargetsAreRefusedBeforeAnyWork) {
  small_sample();
  write("other.bed", "c1\t10\t20\nc9\t10\t20\n");
  write("empty.bed", "# nothing\n");
  write("backwards.bed", "c1\t10\t20\nc1\t30\t25\n");
  for (const auto& [targets, message] : std::map<std::string, std::string>{
           {"c1:3000-2000", "'c1:3000-2000' is not a locus"},
           {"c1:0-2000", "counts from 1"},
           {"c2:1-2000", "the genome has no contig c2"},
           {"c1:60,001-70,000", "lies past the end of c1, which has 60000 bases"},
           {"absent.bed", "absent.bed: No such file"},
           {"other.bed", "other.bed: the genome has no contig c9"},
           {"empty.bed", "empty.bed: it holds no targets"},
           {"backwards.bed", "backwards.bed:2: expected"},
           {"c1 --run_align false", "cannot go with --run_align false"}}) {
    EXPECT_THAT(fails(2, command("out", "--targets " + targets)), HasSubstr(message));
  }
  EXPECT_FALSE(exists("out/test"));
}

TEST_F(TargetedRun, ImprintingIsJudgedOnTargetAndDepthOnlyAgainstOtherChromosomes) {
  // Every read is unmethylated, so each interval is a loss. c1 has one haplotype, c2 has both.
  person.write_fasta(path("ref.fa"));
  person.write_bam(path("two.bam"), {.seed = 2});
  ok("sed s/c1/c2/ ref.fa > c2.fa; cat c2.fa >> ref.fa");
  write("intervals.bed",
        "c1\t29000\t31000\tinside\nc1\t31500\t34000\tedge\nc1\t40000\t42000\toutside\n");
  write("panel.bed", "c1\t28000\t32000\nc2\t20000\t40000\n");
  const auto judge = [&](int coverage, const std::string& targets) {
    person.write_bam(path("one.bam"), {.coverage = coverage, .second_share = 0});
    ok(R"((printf '@SQ\tSN:c%d\tLN:60000\n' 1 2; samtools view one.bam; samtools view two.bam | sed 's/\tc1\t/\tc2\t/') |
          samtools view -b -o reads.bam; samtools index reads.bam)");
    ok(command("out",
               "--imprinted_regions intervals.bed --target_flank 2000 --targets " + targets));
    return bio::read_table<bio::ImprintingRow>(path("out/test/imprinting/G.S.imprinting.tsv"));
  };

  const auto full = judge(30, "panel.bed");
  ASSERT_EQ(full.size(), 2);
  EXPECT_EQ(full[0].verdict, "loss");
  EXPECT_NEAR(full[0].depth_ratio, 1, 0.03);
  EXPECT_EQ(full[0].homozygous_run, 8000);
  EXPECT_EQ(full[0].mechanism, ".");
  EXPECT_EQ(full[1].verdict, "inconclusive");
  EXPECT_EQ(full[1].comment, "only partly on target");

  const auto halved = judge(15, "panel.bed");
  EXPECT_NEAR(halved.at(0).depth_ratio, 0.5, 0.03);
  EXPECT_EQ(halved.at(0).mechanism, "deletion");
  EXPECT_TRUE(std::isnan(judge(15, "c1").at(0).depth_ratio));
  EXPECT_THAT(judge(15, "c2"), IsEmpty());
}

}  // namespace ccsflow::test
