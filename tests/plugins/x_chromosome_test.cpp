// Sex, and the skew of X inactivation, on simulated reads.

#include <random>

#include "lib/tables/sex_table.hpp"
#include "tests/support/stores.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class XChromosome : public Sandbox {
 protected:
  static constexpr std::uint32_t kSpacing = 20'000;

  /// Reads at an even depth over a share of a contig.
  static ContigReads covered(const std::string& name, int depth, double share = 1) {
    ContigReads contig{name, 100'000};
    contig.reads.assign(depth, {0, 0, static_cast<std::uint32_t>(100'000 * share)});
    return contig;
  }

  std::string sex(const std::vector<ContigReads>& contigs, const std::string& options = "") {
    write_store(path("a.calls"), contigs);
    output = ok("ccsflow stage imprinting.sex --reads a.calls --sample S " + options);
    const bio::SexRow row = bio::read_table<bio::SexRow>(path("sex.tsv")).at(0);
    return row.sex + " " + row.karyotype;
  }

  /// Each phase set has its own labels. A sixth of the islands escape inactivation, a tenth are
  /// always methylated, and the inactive X leaves a twentieth of its molecules unmethylated.
  bio::SkewRow skew(double truth, std::uint32_t islands, std::uint32_t islands_in_set) {
    ContigReads x{"chrX", std::int64_t{islands} * kSpacing};
    std::string bed;
    bool swapped = false;
    for (std::uint32_t island = 0; island < islands; ++island) {
      const std::uint32_t start = island * kSpacing;
      bed += fmt::format("chrX\t{}\t{}\n", start + 1000, start + 1600);
      if (island % islands_in_set == 0) swapped = random() % 2 == 0;
      for (int molecules = std::poisson_distribution(30)(random); molecules > 0; --molecules) {
        const bool first = random() % 2 == 0;
        const bool inactive = first == std::bernoulli_distribution(truth)(random);
        const bool methylated =
            island % 10 == 3 || (inactive && island % 6 != 0 && random() % 20 != 0);
        bio::PlacedRead& read = x.reads.emplace_back(
            bio::PlacedRead{random(), start, start + kSpacing, island / islands_in_set,
                            static_cast<std::uint8_t>(first != swapped ? 1 : 2)});
        for (std::uint32_t cpg = 0; cpg < 30; ++cpg) {
          const bool called = methylated != (random() % 7 == 0);
          set_likelihood(read.calls.emplace_back(bio::PlacedCall{start + 1000 + 20 * cpg, 0, {}}),
                         static_cast<int>(random() % 80) + (called ? 175 : 0));
        }
      }
    }
    write_store(path("a.calls"), {x});
    write("x.bed", bed);
    ok("ccsflow stage imprinting.x_inactivation --reads a.calls --regions x.bed");
    return bio::read_table<bio::SkewRow>(path("x_inactivation.tsv")).at(0);
  }

  std::mt19937_64 random{1};
  std::string output;
};

TEST_F(XChromosome, SexComesFromDepthAndConflictsAreFindings) {
  const ContigReads autosome = covered("chr1", 30);
  EXPECT_EQ(sex({autosome, covered("chrX", 29), covered("chrY", 2, 0.1)}), "female XX");
  EXPECT_EQ(sex({autosome, covered("chrX", 30), covered("chrY", 15, 0.4)}), "male XXY");
  EXPECT_EQ(sex({autosome, covered("chrX", 15)}), "male XY");
  EXPECT_EQ(sex({autosome, covered("chrX", 15), covered("chrY", 0)}), "unknown X");
  EXPECT_EQ(sex({autosome, covered("chrIX", 30), covered("chrX", 30)}), "unknown .");
  EXPECT_EQ(sex({autosome}), "unknown .");
  write("family.ped", "F S 0 0 2 0\n");
  EXPECT_EQ(sex({autosome, covered("chrX", 16), covered("chrY", 15, 0.4)}, "--pedigree family.ped"),
            "male XY");
  EXPECT_THAT(output,
              HasSubstr("the reads are those of a male (XY), and the pedigree says female"));
  write("x.bed", "chrX\t1\t500\n");
  ok("ccsflow stage imprinting.x_inactivation --reads a.calls --regions x.bed --sex sex.tsv");
  EXPECT_THAT(read("x_inactivation.tsv"),
              HasSubstr("NA\tNA\tNA\t0\t0\t0\tthe sample has one X chromosome"));
}

TEST_F(XChromosome, SimulatedSkewsComeBackWithinFivePoints) {
  for (const double truth : {0.5, 0.7, 0.9}) {
    for (const std::uint32_t islands_in_set : {1U, 4U, 200U}) {
      const bio::SkewRow row = skew(truth, 200, islands_in_set);
      fmt::print("skew {} with {} islands a set: {:.3f} ({:.3f} to {:.3f})\n", truth,
                 islands_in_set, row.skew, row.skew_low, row.skew_high);
      EXPECT_NEAR(row.skew, truth, 0.05);
      EXPECT_LE(row.skew_low, truth + 0.01);
      EXPECT_GE(row.skew_high, truth - 0.01);
    }
  }
}

}  // namespace ccsflow::test
