#include <random>

#include "phase/solver.hpp"
#include "tests/support/reads.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

using Snv = Sandbox;

TEST_F(Snv, FindsTheTruthOfGenomeInABottle) {
  REQUIRE_DATA();
  ok("ccsflow stage snv.call --reads $DATA/hifi/chr20/reads.bam --reference "
     "$DATA/hifi/chr20/ref.fa");
  EXPECT_EQ(ok("cp $DATA/hifi/chr20/ref.fa .; bcftools norm -c e -f ref.fa variants.vcf.gz 2>&1 > "
               "/dev/null | grep -v ^Lines || true; tabix -l variants.vcf.gz"),
            "chr20_8970001_9130000\n");
  const auto calls = [&](const std::string& vcf) {
    const Strings lines =
        split(ok("bcftools query -T $DATA/hifi/chr20/confident.bed -f '%POS %ALT [%GT]\\n' "
                 "-i 'TYPE=\"snp\" && FILTER=\"PASS\" && POS>30000 && POS<=130000' " +
                 vcf),
              '\n');
    return std::set<std::string>(lines.begin(), lines.end());
  };
  const auto truth = calls("$DATA/hifi/chr20/truth.vcf");
  const auto called = calls("variants.vcf.gz");
  const auto right =
      std::ranges::count_if(called, [&](const std::string& call) { return truth.contains(call); });
  EXPECT_EQ(truth.size(), 222);
  EXPECT_GE(right, 221);
  EXPECT_LE(std::ssize(called) - right, 2);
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
    std::vector<phase::Fragment> fragments;
    for (std::uint32_t read = 0; read < 6 * kSites; ++read) {
      phase::Fragment votes;
      const std::uint32_t last = read / 6;
      for (std::uint32_t site = last - std::min(last % kGap, 7U); site <= last; ++site) {
        const bool first_base = site == kFalse
                                    ? read / 2 % 2 == 0
                                    : (truth[site] == (read % 2 == 0)) != (random() % 50 == 0);
        votes.push_back({site, first_base ? 4.0F : -4.0F});
      }
      fragments.push_back(votes);
    }
    const auto phases = phase::solve(kSites, fragments);
    EXPECT_FALSE(phases[kFalse].phased);
    for (std::uint32_t site = 0; site < kSites; ++site) {
      if (!phases[site].phased) continue;
      ASSERT_EQ(phases[site].block / kGap, site / kGap) << seed;
      ASSERT_EQ(phases[site].swapped, truth[site] != truth[phases[site].block]) << seed;
    }
    EXPECT_GE(std::ranges::count(phases, true, &phase::SitePhase::phased), kSites - 3);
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
