#include <random>

#include "lib/phasing/solver.hpp"
#include "tests/support/reads.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Snv : public Sandbox {
 protected:
  struct Score {
    std::ptrdiff_t truth;
    std::ptrdiff_t right;  ///< with the true genotype
    std::ptrdiff_t wrong;
  };

  /// Calls a set of real reads, and scores the calls that pass where `range` has a truth.
  Score score(const std::string& set, const std::string& platform, const std::string& range) const {
    const std::string folder = "$DATA/" + set;
    ok(fmt::format(
        "ccsflow stage snv.call --reads {0}/reads.bam --reference {0}/ref.fa --platform {1}",
        folder, platform));
    const auto calls = [&](const std::string& vcf) {
      const Strings lines =
          split(ok(fmt::format(R"(bcftools query -T {}/confident.bed -f '%POS %ALT [%GT]\n' )"
                               R"(-i 'TYPE="snp" && FILTER="PASS" && {}' {})",
                               folder, range, vcf)),
                '\n');
      return std::set<std::string>(lines.begin(), lines.end());
    };
    const auto truth = calls(folder + "/truth.vcf");
    const auto called = calls("variants.vcf.gz");
    const auto right = std::ranges::count_if(
        called, [&](const std::string& call) { return truth.contains(call); });
    return {std::ssize(truth), right, std::ssize(called) - right};
  }
};

using ::testing::FieldsAre;
using ::testing::Ge;
using ::testing::Le;

TEST_F(Snv, FindsTheTruthOfGenomeInABottle) {
  REQUIRE_DATA();
  EXPECT_THAT(score("hifi/chr20", "hifi", "POS>30000 && POS<=130000"), FieldsAre(222, 222, Le(2)));
  EXPECT_EQ(ok("cp $DATA/hifi/chr20/ref.fa .; bcftools norm -c e -f ref.fa variants.vcf.gz 2>&1 > "
               "/dev/null | grep -v ^Lines || true; tabix -l variants.vcf.gz"),
            "chr20_8970001_9130000\n");
}

TEST_F(Snv, FindsTheTruthInRealNanoporeReads) {
  REQUIRE_DATA();
  EXPECT_THAT(score("nanopore/r10-giab", "nanopore", "POS>73000 && POS<=98000"),
              FieldsAre(35, 35, 0));
  EXPECT_THAT(score("nanopore/r9-giab", "nanopore", "POS>0"), FieldsAre(127, Ge(119), Le(3)));
}

TEST_F(Snv, Clair3CallsChromosomesWhoseNamesItDoesNotKnow) {
  install_stand_ins();
  ok(R"sh(ccsflow stage simulate.sample --contigs 23 --length 4000 --read_length 2000 --coverage 15 --signal calls
    sed -E 's/>sim23/>scaffold/; s/>sim(.)$/>Chr0\1/; s/>sim/>Chr/' simulated.fa > ref.fa
    ccsflow stage minimap2.align --reads simulated.bam --reference ref.fa)sh");
  const std::string call =
      "ccsflow stage clair3.call --reads aligned.bam --reference ref.fa --model hifi_revio";
  EXPECT_THAT(ok(call + " --shard 1-22"), Not(HasSubstr("adds the other"))) << "one shard says it";
  EXPECT_THAT(ok(call), HasSubstr("adds the other 1 contigs"));
  EXPECT_THAT(ok("tabix -l variants.vcf.gz"),
              ::testing::AllOf(HasSubstr("Chr01"), HasSubstr("Chr21"), Not(HasSubstr("scaffold"))));
}

TEST_F(Snv, LeavesOutExtraContigsOnlyInAHumanGenomeAndSaysSo) {
  ok("ccsflow stage simulate.sample --contigs 23 --length 4000 --read_length 2000 --coverage 15 "
     "--signal calls");
  const auto contigs_called = [&](const std::string& last_name, const std::string& options) {
    ok("sed 's/>sim23/>" + last_name +
       "/; s/>sim/>chr/' simulated.fa > ref.fa; ccsflow stage minimap2.align --reads simulated.bam "
       "--reference ref.fa");
    return ok("ccsflow stage snv.call --reads aligned.bam --reference ref.fa " + options +
              "; tabix -l variants.vcf.gz");
  };
  EXPECT_THAT(
      contigs_called("scaffold_1", ""),
      ::testing::AllOf(HasSubstr("adds the other 1 contigs"), Not(HasSubstr("scaffold_1"))));
  EXPECT_THAT(contigs_called("scaffold_1", "--include_all_ctgs"), HasSubstr("scaffold_1"));
  EXPECT_THAT(contigs_called("chr23", ""), HasSubstr("chr23"));
}

TEST(PhaseSolver, RecoversHaplotypesEndsBlocksAndDropsFalseSites) {
  constexpr std::uint32_t kSites = 60;
  constexpr std::uint32_t kGap = 30;
  constexpr std::uint32_t kFalse = 12;
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    std::vector<bool> truth;
    while (truth.size() < kSites) truth.push_back(random() % 2 == 0);
    std::vector<bio::Fragment> fragments;
    for (std::uint32_t read = 0; read < 6 * kSites; ++read) {
      bio::Fragment votes;
      const std::uint32_t last = read / 6;
      for (std::uint32_t site = last - std::min(last % kGap, 7U); site <= last; ++site) {
        const bool first_base = site == kFalse
                                    ? read / 2 % 2 == 0
                                    : (truth[site] == (read % 2 == 0)) != (random() % 50 == 0);
        votes.push_back({site, first_base ? 4.0F : -4.0F});
      }
      fragments.push_back(votes);
    }
    const auto phases = bio::solve_phase(kSites, fragments);
    EXPECT_FALSE(phases[kFalse].phased);
    for (std::uint32_t site = 0; site < kSites; ++site) {
      if (!phases[site].phased) continue;
      ASSERT_EQ(phases[site].block / kGap, site / kGap) << seed;
      ASSERT_EQ(phases[site].swapped, truth[site] != truth[phases[site].block]) << seed;
    }
    EXPECT_GE(std::ranges::count(phases, true, &bio::SitePhase::phased), kSites - 3);
  }
}

using Phase = Sandbox;

TEST_F(Phase, TagsReadsAsHiPhaseDid) {
  REQUIRE_DATA();
  ok("in=(--reads $DATA/hifi/chr11/reads.bam --reference $DATA/hifi/chr11/ref.fa); ccsflow stage "
     "snv.call ${in[@]};"
     "ccsflow stage phase.phase ${in[@]} --vcf variants.vcf.gz; ccsflow stage phase.haplotag "
     "${in[@]} --vcf phased.vcf.gz;"
     "ccsflow stage phase.haplotag ${in[@]} --vcf phased.vcf.gz --threads 1 --outdir one; cmp "
     "haplotagged.bam one/haplotagged.bam;"
     "cmp haplotagged.bam.bai one/haplotagged.bam.bai");
  const auto theirs = read_all(data("hifi/chr11/reads.bam"));
  const auto ours = read_all(path("haplotagged.bam"));
  ASSERT_EQ(ours.size(), theirs.size());
  std::array<int, 2> agreement{};
  std::set<std::int64_t> sets;
  int supplementary = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const auto haplotype = bio::integer_tag(*ours[i], "HP");
    if (!haplotype) continue;
    sets.insert(bio::integer_tag(*ours[i], "PS").value());
    ++(bio::is_primary(*ours[i])
           ? agreement.at(haplotype == bio::integer_tag(*theirs[i], "HP") ? 1 : 0)
           : supplementary);
  }
  EXPECT_EQ(sets.size(), 1);
  EXPECT_GE(std::ranges::max(agreement), 350);
  EXPECT_GT(supplementary, 0);
}

}  // namespace ccsflow::test
