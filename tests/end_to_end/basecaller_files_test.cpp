// Real files of today's basecallers, from the call store to the files that other tools read.

#include "tests/support/testing.hpp"

namespace ccsflow::test {

class BasecallerFiles : public Sandbox {
 protected:
  void SetUp() override { REQUIRE_DATA(); }

  void run_dorado_reads() const {
    write("sheet.tsv", "Group_ID\tSample_ID\tPath\nG\tS\t" +
                           data("nanopore/r10-chr19/reads.bam").string() + "\n");
    ok("ccsflow run nanopore --input sheet.tsv --genome $DATA/nanopore/r10-chr19/ref.fa --realign "
       "--outdir out");
  }

  /// The last contig of a folder's reference.
  std::string genome_of(const std::string& folder) const {
    return ok("tac $DATA/" + folder + "/ref.fa | sed '/>/,$d' | tac | tr a-z A-Z | tr -d '\\n'");
  }

  double number(const std::string& script) const { return std::stod(ok(script)); }
};

TEST_F(BasecallerFiles, CountsEqualModkitsInAllEighteenColumns) {
  const auto counts = [&](const std::string& options) {
    ok("ccsflow stage pileup.store --reads $DATA/nanopore/r10-5hmc/cg.bam --no_comb " + options +
       "; ccsflow stage pileup.export --calls sample.calls");
    return ok(
        "comm <(zcat counts.all.bedmethyl.gz | sort) <(zcat "
        "$DATA/nanopore/r10-5hmc/cg.modkit-pileup.bed.gz | sort) |"
        "awk -F '\\t' '{ ++n[$1 != \"\" ? 1 : $2 != \"\" ? 2 : 3] } END { print n[1] + 0, n[2] + "
        "0, n[3] + 0 }'");
  };
  // Rows only ours, only modkit's, and of both. modkit took its threshold from some of the reads.
  EXPECT_EQ(counts("--filter_threshold 0.703"), "0 0 20220\n");
  // All of them give 0.693.
  EXPECT_EQ(counts(""), "110 2 20218\n");
}

TEST_F(BasecallerFiles, CallsForAllContextsAreNotTakenForMisplacedOnes) {
  const std::string output =
      ok("ccsflow stage pileup.store --reads $DATA/nanopore/r10-5hmc/allc.bam;"
         "ccsflow stage pileup.summary --calls sample.calls");
  EXPECT_THAT(output, Not(HasSubstr("no longer fall")));
  EXPECT_THAT(read("modifications.tsv"), HasSubstr("5hmC"));
}

TEST_F(BasecallerFiles, DoradoReadsGiveOnlyRealSitesAndTheirHydroxymethylation) {
  run_dorado_reads();
  const std::string genome = genome_of("nanopore/r10-chr19");
  const Table rows = table("out/test/mods_freq/G.S.freq.count.all.bed | grep ^chr19_47480180");
  std::size_t others = 0;
  for (const Strings& row : rows) {
    others += genome.compare(std::stoul(row[1]), 2, "CG") == 0 ? 0 : 1;
    ASSERT_NE(row[9], "0");
  }
  EXPECT_GT(rows.size(), 1300);
  EXPECT_LT(others, rows.size() / 50);

  for (const std::string track : {"all", "hp1", "hp2"}) {
    const std::string prefix = "out/test/mods_freq/G.S.";
    ok(
        fmt::format("cmp <(cut -f 1,2,10 {0}freq.5hmC.{1}.bed) <(cut -f 1,2,10 "
                    "{0}freq.count.{1}.bed); test -s {0}freq.5hmC.{1}.bw",
                    prefix, track));
    const double hydroxy = number("awk '{ sum += $11 } END { print sum / NR }' " + prefix +
                                  "freq.5hmC." + track + ".bed");
    EXPECT_NEAR(
        hydroxy,
        number("zcat " + prefix + "counts." + track +
               ".bedmethyl.gz | awk '$4 == \"h\" { sum += $11; ++n } END { print sum / n }'"),
        0.2);
    EXPECT_GT(hydroxy, 0.5);
  }
  const std::string report = read("out/test/report.html");
  EXPECT_THAT(report, HasSubstr("calls for 6mA, which are not counted"));
  EXPECT_THAT(report, ::testing::ContainsRegex("of calls failed the filter\",\"(9|10)\\.[0-9]%"));
}

TEST_F(BasecallerFiles, BioconductorReadsTheExportsOfSeveralShards) {
  REQUIRE_COMMAND("Rscript -e 'packageVersion(\"rtracklayer\"); packageVersion(\"bsseq\")'");
  ok("ccsflow stage simulate.sample --length 90000 --contigs 3 --coverage 12 --signal calls;"
     "printf 'Group_ID,Sample_ID,Type,Path\nG,S,hifi,simulated.bam\n' > sheet.csv;"
     "ccsflow run ccsmethphase --input sheet.csv --genome simulated.fa --cf_mode count "
     "--shard_megabases 0 --outdir out");
  write("check.R", R"r(
    suppressMessages({ library(bsseq); library(rtracklayer) })
    file <- function(name) paste0("out/test/mods_freq/G.S.", name)
    counts <- c(valid = "integer", percent = "numeric", modified = "integer", canonical = "integer", other = "integer",
                deleted = "integer", failed = "integer", other_base = "integer", no_call = "integer")
    for (track in c("all", "hp1")) {
      cov <- read.bismark(file(paste0("counts.", track, ".bismark.cov.gz")), strandCollapse = FALSE, verbose = FALSE)
      exact <- import(file(paste0("counts.", track, ".bedmethyl.gz")), format = "bed", extraCols = counts)
      freq <- import(file(paste0("freq.count.", track, ".bed")), format = "bed", extraCols = counts[1:2])
      stopifnot(length(exact) > 300, length(seqlevels(exact)) == 3, start(cov) == start(exact), start(freq) == start(exact),
                getCoverage(cov, type = "M") == exact$modified, getCoverage(cov) == exact$valid, freq$valid == exact$valid,
                abs(freq$percent - exact$percent) <= 0.5)
    }
    for (bed in Sys.glob(c(file("phase_sets.bed"), "out/test/diff_methyl/*.confident.bed"))) stopifnot(length(import(bed)) >= 3)
  )r");
  ok("Rscript check.R; cd out/test/mods_freq;"
     "tabix G.S.counts.all.bedmethyl.gz $(tabix -l G.S.counts.all.bedmethyl.gz) | cmp - <(zcat "
     "G.S.counts.all.bedmethyl.gz)");
  EXPECT_EQ(sh("ls out/test/mods_freq/*5hmC*").status, 2);
}

TEST_F(BasecallerFiles, ThePapersProfileMatchesCcsmethAndTheDefaultDropsOnlyReadErrors) {
  REQUIRE_COMMAND("Rscript -e 'packageVersion(\"DSS\")'");
  for (const std::string sample : {"snurf", "chr11"}) {
    write("sheet.tsv", "Group_ID\tSample_ID\tType\tPath\nG\tS\thifi\t" +
                           data("hifi/" + sample + "/reads.bam").string() + "\n");
    const std::string run = fmt::format(
        "d=$DATA/hifi/{0}; ccsflow run ccsmethphase --input sheet.tsv --genome $d/ref.fa "
        "--run_clair3 false --run_whatshap false --run_dss false --outdir out ",
        sample);
    ok(run +
       "-profile paper --dsname paper; for file in {count,aggregate}.{all,hp1,hp2}.bed; do zcat "
       "$d/expected/$file.gz | cmp - out/paper/mods_freq/G.S.freq.$file; done");
    ok(run + "--cf_mode count");
    const std::string genome = genome_of("hifi/" + sample);
    const auto is_cpg = [&](const Strings& row) {
      return genome.compare(std::stoul(row[1]), 2, "CG") == 0;
    };
    Table ours = table("out/test/mods_freq/G.S.freq.count.all.bed");
    Table theirs = table("out/paper/mods_freq/G.S.freq.count.all.bed");
    const auto alleles = std::ranges::count_if(
        theirs, [&](const Strings& row) { return !is_cpg(row) && std::stoi(row[9]) >= 8; });
    const auto own_sites = static_cast<double>(std::erase_if(ours, std::not_fn(is_cpg)));
    EXPECT_GT(std::erase_if(theirs, std::not_fn(is_cpg)), 1.3 * own_sites);
    EXPECT_GE(own_sites, 0.95 * static_cast<double>(alleles));
    EXPECT_EQ(ours, theirs);
  }
}

}  // namespace ccsflow::test
