#include "lib/pores/pore_table.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class NanoporeTrain : public Sandbox {
 protected:
  static constexpr const char* kTrain =
      "ccsflow stage nanopore.train --signal simulated.blow5 --reads basecalls.bam --reference "
      "simulated.fa --min_events 40 ";

  void SetUp() override {
    REQUIRE_DATA();
    truth_ = nanopore::read_pore_table(data("assets/r9.4_450bps.cpg.6mer.template.model"));
    ok("ccsflow stage simulate.sample --length 4000 --read_length 2000 --coverage 400 --signal "
       "calls; ccsflow stage minimap2.align --reads simulated.bam --reference simulated.fa;"
       "ccsflow stage nanopore.simulate --reads aligned.bam");
  }

  nanopore::PoreTable truth_;
};

TEST_F(NanoporeTrain, RecoversTheSimulatedLevelsFromAnUnmodifiedTable) {
  ok(std::string(kTrain) + "--rounds 2 --table $DATA/assets/r9.4_450bps.nucleotide*");
  const auto learnt = nanopore::read_pore_table(path("trained.model"));
  const auto trained = nanopore::read_kmer_list(path("trained_kmers.txt"), learnt);
  ASSERT_GT(trained.size(), 50);
  double before = 0, after = 0, width = 0;
  for (const nanopore::Rank rank : trained) {
    before += std::abs(truth_.levels[rank].mean - learnt.levels[learnt.unmodified(rank)].mean);
    after += std::abs(truth_.levels[rank].mean - learnt.levels[rank].mean);
    width += learnt.levels[rank].stdv / truth_.levels[rank].stdv;
  }
  EXPECT_LT(after, before / 3);
  EXPECT_NEAR(width / static_cast<double>(trained.size()), 1, 0.2);
}

TEST_F(NanoporeTrain, ChangesOnlyTheListedKmersWhateverTheThreads) {
  ok(std::string(kTrain) + "--rounds 1; head -n 20 trained_kmers.txt > wanted.txt");
  const std::string again =
      std::string(kTrain) + "--rounds 1 --from_unmodified --kmers wanted.txt --threads ";
  ok(again + "1 --outdir one; " + again + "3; cmp trained.model one/trained.model");
  const auto learnt = nanopore::read_pore_table(path("trained.model"));
  std::vector<nanopore::Rank> changed;
  for (const nanopore::Rank rank : learnt.modified_ranks()) {
    if (learnt.levels[rank].mean != truth_.levels[truth_.unmodified(rank)].mean) {
      changed.push_back(rank);
    }
  }
  EXPECT_GE(changed.size(), 15);
  EXPECT_EQ(changed, nanopore::read_kmer_list(path("trained_kmers.txt"), learnt));
  EXPECT_THAT(changed, ::testing::IsSubsetOf(nanopore::read_kmer_list(path("wanted.txt"), learnt)));

  write("wanted.txt", "AAMGAA\nAAMTAA\n");
  EXPECT_THAT(fails(2, again + "1"), HasSubstr("wanted.txt:2: expected one 6-mer a line"));
  ok("samtools view -x MM -x ML -s 1.1 -o bare.bam basecalls.bam; mv bare.bam basecalls.bam");
  EXPECT_THAT(fails(2, kTrain), HasSubstr("give --methylation all"));
}

}  // namespace ccsflow::test
