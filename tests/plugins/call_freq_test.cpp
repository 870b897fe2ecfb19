#include "tests/support/testing.hpp"

namespace ccsflow::test {

class CallFreq : public Sandbox {
 protected:
  static std::string command(const std::string& sample, const std::string& mode,
                             const std::string& bam = "") {
    return fmt::format(
        "ccsflow stage ccsmeth.call_freq --reads {} --reference $DATA/hifi/{}/ref.fa --mode {} ",
        bam.empty() ? "$DATA/hifi/" + sample + "/reads.bam" : bam, sample, mode);
  }

  /// Counts a few reads on the contig ACGTTCGACA, and returns
  /// "position:strand:name:coverage:percent".
  std::string count(const Strings& reads, const std::string& options = "",
                    const std::string& track = "all") {
    write("ref.fa", ">c\nACGTTCGACA\n");
    std::string sam = "@SQ\tSN:c\tLN:10\n";
    for (const std::string& read : reads) {
      sam += fmt::format("r{}\t{}\n", sam.size(), fmt::join(split(read, ' '), "\t"));
    }
    write("r.sam", sam);
    ok("ccsflow stage ccsmeth.call_freq --reads r.sam --reference ref.fa --mode count " + options);
    return ok("awk '{printf \"%s:%s:%s:%s:%s \", $2, $6, $4, $10, $11}' freq.count." + track +
              ".bed");
  }
};

TEST_F(CallFreq, MatchesCcsmethByteForByte) {
  REQUIRE_DATA();
  for (const std::string sample : {"snurf", "chr11"}) {
    ok(command(sample, "count") + "; " + command(sample, "aggregate"));
    for (const std::string track : {"all", "hp1", "hp2"}) {
      for (const char* mode : {"count", "aggregate"}) {
        ok(fmt::format("zcat $DATA/hifi/{0}/expected/{1}.{2}.bed.gz | cmp - freq.{1}.{2}.bed",
                       sample, mode, track));
      }
    }
  }
}

TEST_F(CallFreq, NothingCrossesAPhaseSetBoundary) {
  REQUIRE_DATA();
  // Reads that start past 100 kb get a set of their own, in one copy with the labels swapped.
  for (const std::string name : {"same", "swapped"}) {
    ok("samtools view -h $DATA/hifi/chr11/reads.bam | awk -v OFS='\\t' -v swap=" + name +
       " '!/^@/ && $4 > 100000 { for (i = 12; i <= NF; i++) { if ($i ~ /^PS:/) $i = \"PS:i:7\";"
       " if ($i ~ /^HP:/ && swap != \"same\") $i = \"HP:i:\" 3 - substr($i, 6) } } 1' > " +
       name + ".sam");
    ok(command("chr11", "aggregate", name + ".sam") + "--outdir " + name + "; cd " + name +
       "; ccsflow stage dmr.call --group1 *hp1.bed --group2 *hp2.bed");
  }
  EXPECT_EQ(table("same/phase_sets.bed").size(), 2);
  ok("cmp <(grep PS:204100 same/*hp1.bed) <(grep PS:204100 swapped/*hp1.bed); cmp <(grep PS:7 "
     "same/*hp1.bed) <(grep PS:7 swapped/*hp2.bed)");
  EXPECT_EQ(ok("awk '$2 == 161098 { print ($8 > 0), $10 }' same/callDMR.txt swapped/callDMR.txt"),
            "0 7\n1 7\n");
}

TEST_F(CallFreq, ASiteCountsOnlyItsLeadingPhaseSet) {
  const std::string read = "0 c 1 60 10M * 0 0 ACGTTCGACA * MM:Z:C+m?,0; ";
  const Strings reads = {read + "ML:B:C,250 HP:i:1 PS:i:5", read + "ML:B:C,250 HP:i:2 PS:i:5",
                         read + "ML:B:C,0 HP:i:1 PS:i:9"};
  EXPECT_EQ(count(reads), "1:+:.:3:67 ");
  EXPECT_EQ(count(reads, "", "hp1"), "1:+:.:1:100 ");
}

TEST_F(CallFreq, HasCcsmethsOptions) {
  const Strings reads = {"0 c 1 60 10M * 0 0 ACGTTCGACG * MM:Z:C+m?,0,1; ML:B:C,250,250",
                         "16 c 1 10 10M * 0 0 ACGTTCGACA * MM:Z:C+m?,0,0; ML:B:C,250,100",
                         "256 c 1 60 10M * 0 0 ACGTTCGACA * MM:Z:C+m?,0; ML:B:C,9"};
  EXPECT_EQ(count(reads), "1:+:.:2:50 5:+:.:1:100 8:+:.:1:100 ");
  EXPECT_EQ(count(reads, "--mapq 20 --refsites_only"), "1:+:.:1:100 ");
  EXPECT_EQ(count(reads, "--options '--refsites_all --identity=0'"), "1:+:.:2:50 5:+:.:2:50 ");
  EXPECT_EQ(count(reads, "--no_comb --refsites_only"), "1:+:.:1:100 2:-:.:1:0 6:-:.:1:100 ");
  EXPECT_EQ(count(reads, "--prob_cf 0.5 --no_amb_cov --refsites_only"), "1:+:.:1:100 5:+:.:1:100 ");
  EXPECT_EQ(count(reads, "--base_clip 3"), "5:+:.:1:100 ");
  EXPECT_THAT(fails(2,
                    "ccsflow stage ccsmeth.call_freq --reads r.sam --reference ref.fa --mode count "
                    "--options '--mapk 1'"),
              HasSubstr("no option '--mapk'"));
}

TEST_F(CallFreq, RefusesReadsThatWouldGiveAWrongAnswer) {
  REQUIRE_DATA();
  EXPECT_THAT(fails(2, command("chr20", "count")),
              HasSubstr("no aligned read has usable 5mC calls"));
  EXPECT_THAT(fails(2, command("chr20", "count", "$DATA/hifi/chr20/wrong-header.bam")),
              HasSubstr("aligned to another reference"));
  ok("cp $DATA/hifi/snurf/reads.bam copy.bam; samtools sort -n -o by_name.bam copy.bam");
  EXPECT_THAT(fails(2, command("snurf", "count") + "--reads copy.bam"),
              HasSubstr("would count twice"));
  EXPECT_THAT(fails(2, command("snurf", "count", "by_name.bam")),
              HasSubstr("by_name.bam: it is not sorted"));
}

}  // namespace ccsflow::test
