#include "tests/support/reads.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Evaluate : public Sandbox {
 protected:
  void SetUp() override { REQUIRE_DATA(); }

  std::string sites(const std::string& truth, const std::string& sample = "snurf") const {
    ok(fmt::format(
        "ccsflow stage evaluate.sites --calls $DATA/hifi/{0}/expected/aggregate.all.bed.gz "
        "--reference $DATA/hifi/{0}/ref.fa --truth {1}",
        sample, truth));
    return read("site_level.tsv");
  }

  /// Writes calls.tsv, the position and ML of each call, by htslib's decoding and a CIGAR walk.
  void write_calls(const fs::path& bam) const {
    std::string text;
    for (const bio::Record& read : read_all(bam)) {
      if (read->core.qual == 0) continue;
      std::map<int, hts_pos_t> places;
      hts_pos_t place = read->core.pos;
      for (int query = 0; const std::uint32_t operation : bio::cigar_of(*read)) {
        const int consumes = bam_cigar_type(bam_cigar_op(operation));
        for (std::uint32_t i = 0; i < bam_cigar_oplen(operation); ++i) {
          if (consumes == 3) places[query] = place;
          query += consumes % 2;
          place += consumes / 2;
        }
      }
      const bool reverse = bam_is_rev(read.get());
      for (const auto& [call, likelihood] : calls_by_htslib(*read)) {
        const auto found = places.find(reverse ? read->core.l_qseq - 1 - call.second : call.second);
        if (found != places.end()) {
          text += fmt::format("{}\t{}\n", found->second - (reverse ? 1 : 0), likelihood);
        }
      }
    }
    write("calls.tsv", text);
  }
};

TEST_F(Evaluate, MetricsMatchRs) {
  REQUIRE_COMMAND("command -v Rscript");
  // A truth with many fully methylated and unmethylated sites, from one haplotype's counts.
  ok("zcat $DATA/hifi/chr11/expected/count.hp1.bed.gz | awk -v OFS='\t' '{ $11 = $11 > 85 ? 100 : "
     "$11 < 15 ? 0 : $11 } 1' > truth.bed");
  write("regions.bed",
        "chr11_1230001_1450000\t50000\t90000\tleft\nchr11_1230001_1450000\t80000\t150000\tright\n");
  write_calls(data("hifi/chr11/reads.bam"));
  write("check.R", R"r(
    arguments <- commandArgs(TRUE)
    cpgs <- gregexpr("CG", toupper(paste(readLines(arguments[1])[-1], collapse = "")))[[1]] - 1
    bed <- function(file) { b <- read.table(file); data.frame(at = b$V2, n = b$V10, level = b$V11 / 100) }
    truth <- subset(bed("truth.bed"), at %in% cpgs & n >= 5)
    all_sites <- merge(subset(bed(arguments[2]), n >= 5), truth, by = "at")
    all_calls <- merge(read.table("calls.tsv", col.names = c("at", "ml")), subset(truth, level %in% 0:1))
    for (range in list(c(0, Inf), c(50000, 150000), c(50000, 90000), c(80000, 150000))) {
      s <- subset(all_sites, at >= range[1] & at < range[2])
      r <- cor(s$level.x, s$level.y)
      cat(nrow(s), r, r^2, cor(s$level.x, s$level.y, method = "spearman"), sqrt(mean((s$level.x - s$level.y)^2)), "\n", sep = "\t", file = "r_sites.tsv", append = TRUE)
      here <- subset(all_calls, at >= range[1] & at < range[2])
      for (cutoff in c(0, 0.33)) {
        kept <- subset(here, abs(2 * ml / 256 - 1) >= cutoff)
        yes <- kept$ml[kept$level == 1]
        no <- kept$ml[kept$level == 0]
        auc <- wilcox.test(yes, no)$statistic / length(yes) / length(no)
        cat(length(yes), length(no), nrow(kept) / nrow(here), (mean(yes >= 128) + mean(no < 128)) / 2, mean(yes >= 128), mean(no < 128), auc, "\n", sep = "\t", file = "r_reads.tsv", append = TRUE)
      }
    })r");
  ok("Rscript check.R $DATA/hifi/chr11/{ref.fa,expected/aggregate.all.bed.gz};"
     "ccsflow stage evaluate.reads --reads $DATA/hifi/chr11/reads.bam --reference "
     "$DATA/hifi/chr11/ref.fa --truth truth.bed --regions regions.bed");
  sites("truth.bed --regions regions.bed", "chr11");
  for (const auto& [own, other] :
       {std::pair("site_level.tsv | tail -n +2 | cut -f 4-", "r_sites.tsv"),
        {"read_level.tsv | tail -n +2 | cut -f 3-", "r_reads.tsv"}}) {
    const Table ours = table(own);
    const Table theirs = table(other);
    ASSERT_EQ(ours.size(), theirs.size());
    for (std::size_t row = 0; row < ours.size(); ++row) {
      for (std::size_t i = 0; i < ours[row].size(); ++i) {
        EXPECT_NEAR(std::stod(ours[row][i]), std::stod(theirs[row].at(i)), 1e-4) << other << row;
      }
    }
  }
  const std::string phased =
      ok("cd $DATA/hifi/chr11; comm -12 <(zcat expected/count.hp1.bed.gz | awk '$10 >= 5 { print "
         "$2 }' | sort) <(zcat expected/count.hp2.bed.gz | awk '$10 >= 5 { print $2 }' | sort) |"
         "grep -cxFf <(tail -n +2 ref.fa | tr -d '\\n' | grep -obi CG | cut -d : -f 1)");
  EXPECT_EQ(table("cpgs.tsv").at(2).at(4) + "\n", phased);
}

TEST_F(Evaluate, EveryFormatOfTheTruthGivesTheSameFigures) {
  // Twenty calls at each site, so that every format can say the same.
  ok("d=$DATA/hifi/snurf; ccsflow stage ccsmeth.call_freq --reads $d/reads.bam --reference "
     "$d/ref.fa --mode count --refsites_only true;"
     "awk -v OFS='\t' '{ $10 = 20; $11 = 10 * int($11 / 10) } 1' freq.count.all.bed > truth.bed");
  const std::string expected = sites("truth.bed");
  for (
      const char* program :
      {"{ for (i = 1; i < 3; i++) print $1, $2 + i, $2 + i, $11, $11 / 10, 10 - $11 / 10 }",
       "{ print $1, $2, $2 + 1, $11, $11 / 5, 20 - $11 / 5 }",
       "{ print $1, $2 + 1, $2 + 2, $11, $11 / 5, 20 - $11 / 5 }",
       R"(NR == 1 { print "##pb-cpg-tools" } { print $1, $2, $3, $11 ".0", "Total", 20, 1, 19, 5 })",
       R"({ print $1, $2, $3, "h", 20, "+", $2, $3, 0, "20 3.00 0"; print $1, $2, $3, "21839", 20, "+", $2, $3, 0, "20 5.00 1 19 0 0 0 0 0"; print $1, $2, $3, "m", 20, "+", $2, $3, 0, "20 " $11 " 0\r" })"}) {
    write("convert.awk", program);
    ok("awk -v OFS='\t' -f convert.awk truth.bed | gzip > other.gz");
    EXPECT_EQ(sites("other.gz"), expected) << program;
  }
  const std::string command =
      "ccsflow stage evaluate.sites --calls truth.bed --reference $DATA/hifi/snurf/ref.fa --truth ";
  EXPECT_THAT(
      fails(2, "awk -v OFS='\t' '{ $2 += 777 } 1' truth.bed > moved.bed; " + command + "moved.bed"),
      HasSubstr("moved.bed: only"));
  EXPECT_THAT(fails(2, command + "$DATA/hifi/bisulfite/hg002.bed"),
              HasSubstr("none of its contigs"));
  EXPECT_THAT(fails(2, command + "$DATA/hifi/chr20/confident.bed"),
              HasSubstr("confident.bed:1: this is not bedMethyl"));
}

TEST_F(Evaluate, TheWorkflowSubsamplesAndMeasuresDistances) {
  write("own.bed",
        "chr11_1230001_1450000\t161000\t161099\nchr11_1230001_"
        "1450000\t30000\t30100\nchrZ\t1\t2\nchr11_1230001_1450000\t75596\t75600\n");
  write("sheet.csv", "Group_ID,Sample_ID,Path,DMRs\nG,S," + data("hifi/chr11/reads.bam").string() +
                         ",own.bed\n");
  ok("d=$DATA/hifi/chr11; ccsflow run evaluate --input sheet.csv --genome $d/ref.fa --bs_bedmethyl "
     "$d/expected/count.all.bed.gz "
     "--eval_dmrs $d/expected/dss_callDMR.txt --cf_mode count --eval_repeats 2 --outdir out");
  const Table rows = table("out/test/evaluation/G.S.site_level.tsv | tail -n +2");
  ASSERT_EQ(rows.size(), 5);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    EXPECT_GT(std::stod(rows[i][4]), std::stod(rows[i - 1][4]));
  }
  EXPECT_THAT(rows.back(), ElementsAre("genome", "count", "23.6", ::testing::_, "1.0000", "1.0000",
                                       "1.0000", "0.0000"));
  EXPECT_THAT(table("out/test/evaluation/G.S.dmr_distances.tsv").at(1),
              ElementsAre("own", "4", "0.2500", "0.5000", "0.7500", "0.7500"));
  EXPECT_THAT(read("out/test/report.html"), HasSubstr("Pearson correlation"));
}

// The published reads and read-level model are not at hand, so other reads stand in for them.
TEST_F(Evaluate, TheRealDemoAsksForItsAssetsAndPrintsTheCorrelation) {
  EXPECT_THAT(fails(2, "ccsflow demo --real"), HasSubstr("demo/hg002.chr20_demo.hifi.bam"));
  unaligned_sample("kinetics");
  ok("mkdir assets; cp $DATA/assets/*.ckpt assets; cp $DATA/hifi/bisulfite/ref.fa "
     "assets/chr20_demo.fa;"
     "cp $DATA/hifi/bisulfite/hg002.bed assets/hg002_bsseq_chr20_demo.bed; d=$DATA/hifi/kinetics;"
     "ccsflow stage ccsmeth.call_freq --reads $d/reads.bam --reference $d/ref.fa --mode count");
  set("CCSFLOW_ASSETS", path("assets"));
  ok("ccsflow assets fetch demo_genome demo_bisulfite");
  write("local.toml", "[engine]\ninputs_from = ''\n");
  // The truth is the opposite of the calls, so only a real comparison with it gives -1.
  ok("awk -v OFS='\\t' '{ $11 = 100 - $11 } 1' freq.count.all.bed > opposite.bed");
  EXPECT_THAT(
      ok("ccsflow demo --real -c local.toml --input sheet.tsv --genome $DATA/hifi/kinetics/ref.fa "
         "--bs_bedmethyl opposite.bed --run_call_mods false"),
      ::testing::ContainsRegex("count +at +[0-9.]+x +Pearson -(0[.]99|1[.]00)"));
}

}  // namespace ccsflow::test
