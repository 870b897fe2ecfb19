#include "tests/support/testing.hpp"

namespace ccsflow::test {

/// Runs for the built-in engine and for the real DSS.
class Dmr : public Sandbox, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "dss") {
      REQUIRE_COMMAND("Rscript -e 'packageVersion(\"DSS\")'");
    }
  }

  void call(const std::string& one, const std::string& two) const {
    ok(fmt::format("ccsflow stage {}.call --group1 {} --group2 {}", GetParam(), one, two));
  }

  /// The first `exact` columns must be equal, and the other numbers near.
  static void expect_same(const Table& rows, const Table& expected, std::size_t exact) {
    ASSERT_EQ(rows.size(), expected.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t column = 0; column < expected[row].size(); ++column) {
        if (column < exact) {
          ASSERT_EQ(rows[row][column], expected[row][column]);
        } else {
          ASSERT_NEAR(std::atof(rows[row][column].c_str()),
                      std::atof(expected[row][column].c_str()), 1e-6)
              << row << " " << column;
        }
      }
    }
  }

  static std::string sites(const char* contig, int first, int count, int percent,
                           const char* name = ".") {
    std::string text;
    for (int i = 0; i < count; ++i) {
      text += fmt::format("{0}\t{1}\t{2}\t{3}\t20\t+\t{1}\t{2}\t0,0,0\t20\t{4}\n", contig,
                          first + 20 * i, first + 20 * i + 1, name, percent);
    }
    return text;
  }
};

TEST_P(Dmr, MatchesDss) {
  REQUIRE_DATA();
  for (const std::string sample : {"snurf", "chr11"}) {
    const std::string folder = "$DATA/hifi/" + sample + "/expected/";
    call(folder + "aggregate.hp1.bed.gz", folder + "aggregate.hp2.bed.gz");
    expect_same(table("callDMR.txt"), table(folder + "dss_callDMR.txt"), 5);
    expect_same(table("callDML.txt | sort -k2,2n"),
                table(folder + "dss_callDML.txt.gz | sort -k2,2n"), 2);
  }
}

TEST_P(Dmr, NeverJoinsAcrossPhaseSetsOrContigs) {
  const auto genome = [](int percent) {
    return sites("a", 0, 10, percent) + sites("b", 200, 10, percent) +
           sites("c", 0, 10, percent, "PS:1") + sites("c", 200, 16, percent, "PS:201");
  };
  write("one.bed", genome(90));
  write("two.bed", genome(10));
  call("one.bed", "two.bed");
  EXPECT_EQ(ok("tail -n +2 callDMR.txt | cut -f 1-3,5,10"), "c\t200\t500\t16\t201\n");
  EXPECT_EQ(table("callDML.txt").size(), 1 + 46);
}

TEST_P(Dmr, NoDifferenceOrNoDataIsAResult) {
  write("one.bed", sites("a", 0, 40, 50));
  write("none.bed", "");
  for (const char* other : {"one.bed", "none.bed"}) {
    call("one.bed", other);
    EXPECT_EQ(ok("cat callDM?.txt | cut -f 1"), "chr\nchr\n");
  }
}

INSTANTIATE_TEST_SUITE_P(Engine, Dmr, ::testing::Values("dmr", "dss"),
                         [](const auto& test) { return test.param; });

using DmrFilter = Sandbox;

TEST_F(DmrFilter, DropsOnlySexChromosomesAndKeepsTheLastCpg) {
  std::string text = "chr\tstart\tend\tlength\tnCG\tmeanMethy1\tmeanMethy2\tdiff.Methy\tareaStat\n";
  for (const char* contig : {"chrX", "Y", "MT", "NC_000913.3", "scaffold_1", "chrXII"}) {
    text += fmt::format("{}\t10\t500\t491\t20\t0.1\t0.4\t-0.3\t9\n", contig);
  }
  write("dmr.txt", text + "chr1\t10\t500\t491\t20\t0.1\t0.3\t-0.2\t9\n");
  ok("ccsflow stage dmr.filter --dmr dmr.txt");
  EXPECT_EQ(ok("cut -f 1,3 callDMR.autosomes_cf0.2.bed"),
            "NC_000913.3\t501\nscaffold_1\t501\nchrXII\t501\n");
}

TEST_F(DmrFilter, TheAutosomalFilterKeepsYeastsTenthChromosome) {
  write("dmr.txt",
        "chr\tstart\tend\tlength\tnCG\tmeanMethy1\tmeanMethy2\tdiff."
        "Methy\tareaStat\nchrX\t1\t200\t200\t20\t0.9\t0.1\t0.8\t99\n");
  for (const auto& [other, kept] : {std::pair("chr9", 0), {"chrIX", 1}}) {
    write("ref.fa", fmt::format(">{}\nACGT\n>chrX\nACGT\n", other));
    ok("ccsflow stage dmr.filter --dmr dmr.txt --reference ref.fa");
    EXPECT_EQ(table("*cf0.2.bed").size(), kept);
  }
}

}  // namespace ccsflow::test
