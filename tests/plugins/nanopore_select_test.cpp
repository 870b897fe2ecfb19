#include <bitset>

#include "lib/hts/record.hpp"
#include "nanopore_lab/site_kmers.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class NanoporeSelect : public Sandbox {
 protected:
  void SetUp() override { REQUIRE_DATA(); }

  /// Selects on the start of E. coli, and gives the k-mers of each of its sites.
  std::vector<std::set<std::string>> select(int bases, const std::string& options) {
    const std::string genome =
        ok(fmt::format("samtools faidx -n 1000000 $DATA/nanopore/ecoli-ref/*.gz "
                       "$(cut -f 1 $DATA/nanopore/ecoli-ref/*.fai):1-{} | tee ref.fa | tail -n 1 | "
                       "tr -d '\\n'",
                       bases));
    ok("ccsflow stage nanopore.select --reference ref.fa " + options);
    for (const Strings& row : table("selection.tsv")) summary_[row[0]] = row[1];
    std::vector<std::set<std::string>> sites;
    for (const std::string& strand : {genome, bio::reverse_complement(genome)}) {
      const std::string marked = nanopore::Motif().mark(strand);
      for (std::size_t at = 5; at + 5 < marked.size(); ++at) {
        if (marked[at] != 'M') continue;
        auto& kmers = sites.emplace_back();
        for (std::size_t first = at - 5; first <= at; ++first) {
          kmers.insert(marked.substr(first, 6));
        }
      }
    }
    return sites;
  }

  /// Counts again from the list of k-mers, which must be within the budget.
  void expect_true_count(const std::vector<std::set<std::string>>& sites) {
    std::set<std::string> chosen;
    for (const Strings& row : table("kmers.txt")) chosen.insert(row[0]);
    EXPECT_LE(chosen.size(), figure("budget"));
    EXPECT_EQ(sites.size(), figure("sites"));
    EXPECT_EQ(figure("sites kept"), std::ranges::count_if(sites, [&](const auto& kmers) {
                return std::ranges::includes(chosen, kmers);
              }));
  }

  double figure(const std::string& name) { return std::stod(summary_.at(name)); }

  std::map<std::string, std::string> summary_;
};

TEST_F(NanoporeSelect, FindsWhatTryingEverySetOfSitesFinds) {
  const auto sites = select(215, "--percent 1 --swaps 0 --nodes 100000");
  ASSERT_THAT(sites.size(), ::testing::AllOf(::testing::Ge(8), ::testing::Le(14)));
  std::size_t most = 0;
  for (std::size_t set = 0; set < std::size_t{1} << sites.size(); ++set) {
    const std::bitset<16> members(set);
    std::set<std::string> kmers;
    for (std::size_t i = 0; i < sites.size(); ++i) {
      if (members[i]) kmers.insert(sites[i].begin(), sites[i].end());
    }
    if (kmers.size() <= 26) most = std::max(most, members.count());
  }
  expect_true_count(sites);
  EXPECT_EQ(figure("sites kept"), most);
  EXPECT_EQ(summary_["stopped by"], "proof");
}

TEST_F(NanoporeSelect, TheSolverImprovesOnItsWarmStart) {
  expect_true_count(select(2000, "--percent 10"));
  EXPECT_GT(figure("sites kept"), figure("sites kept by the warm start"));
  EXPECT_EQ(figure("gap"), 0);
}

TEST_F(NanoporeSelect, OutOfTimeItStillBeatsChanceAndGivesItsGap) {
  expect_true_count(select(50'000, "--percent 30 --seconds 0 --swaps 1000"));
  EXPECT_EQ(figure("budget"), 800);
  EXPECT_EQ(summary_["stopped by"], "time");
  EXPECT_GT(figure("sites kept"), 50 * figure("sites kept at random"));
  EXPECT_NEAR(figure("gap"), 1 - figure("sites kept") / figure("upper bound"), 1e-4);
  EXPECT_THAT(figure("gap"), ::testing::AllOf(::testing::Gt(0), ::testing::Lt(0.2)));
}

TEST_F(NanoporeSelect, RefusesWhatCannotBeChosenFrom) {
  const std::string command = "ccsflow stage nanopore.select --reference ref.fa --percent ";
  write("ref.fa", ">a\nAAAAAAAAAMGAAAAAAANCGAAAAAAAA\n");
  EXPECT_THAT(fails(2, command + "10"), HasSubstr("ref.fa: it has no CG sites"));
  write("ref.fa", ">a\nAAAAAAAAACGAAAAAAAA\n");
  EXPECT_THAT(fails(2, command + "0.1"), HasSubstr("allows 2 k-mers, and one site has 6"));
}

}  // namespace ccsflow::test
