#include "lib/genome/alt_contigs.hpp"

#include "tests/support/diploid.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

TEST(AltContigNames, AreKnownInEachConvention) {
  for (const char* title :
       {"chr11_KI270831v1_alt", "chr1_KN196472v1_fix", "chr6_cox_hap2", "HLA-A*01:01:01:01",
        "CHR_HSCHR11_1_CTG6", "HSCHR6_MHC_COX_CTG1", "HG2217_PATCH", "CHR_HG142_HG150_NOVEL_TEST",
        "NT_187585.1 chromosome 11 scaffold, GRCh38.p14 alternate locus group ALT_REF_LOCI_1",
        "NW_009646194.1 chromosome 1 genomic patch of type FIX, GRCh38.p14 PATCHES"}) {
    EXPECT_TRUE(bio::is_alt_contig(title)) << title;
  }
  for (const char* title : {"chr11", "chr1_KI270706v1_random", "chrUn_JTFH01000001v1_decoy",
                            "chr1_hap1", "salt", "CHR_1", "HSCHRUN_RANDOM_CTG1",
                            "NT_187361.1 unlocalized genomic scaffold, HSCHR1_CTG1_UNLOCALIZED"}) {
    EXPECT_FALSE(bio::is_alt_contig(title)) << title;
  }
}

class AltContigs : public Sandbox {
 protected:
  AltContigs() { person.write_bam(path("reads.bam"), {.coverage = 6}); }

  /// The ALT contig is a reversed copy of 15,000 to 45,000.
  void write_genome(const std::string& alt_title) const {
    write("genome.fa",
          fmt::format(">c1\n{}\n>{}\n{}\n", person.reference, alt_title,
                      bio::reverse_complement(person.reference.substr(15'000, 30'000))));
    ok("ccsflow stage reads.reference --reference genome.fa");
  }
  std::string well_placed() const { return ok("samtools view -c -q 20 aligned.bam c1"); }

  const Diploid person;
  const std::string inputs = " --reads reads.bam --reference reference.fa";
};

TEST_F(AltContigs, AreLeftOutOfAlignmentButStayInTheHeader) {
  install_stand_ins();
  for (const auto& [aligner, title] :
       {std::pair("minimap2", "c1_copy_alt"), {"pbmm2", "NT_000001.1 alternate locus group 1"}}) {
    write_genome(title);
    const std::string stage = std::string("ccsflow stage ") + aligner;
    EXPECT_THAT(ok(stage + ".index --reference reference.fa"),
                HasSubstr("1 ALT and patch contigs"));
    for (const char* index : {"", " --index reference.mmi"}) {
      ok(stage + ".align" + inputs + index);
      EXPECT_EQ(well_placed(), "39\n") << aligner << index;
    }
    EXPECT_EQ(ok("samtools view -H aligned.bam | grep -c ^@SQ"), "2\n");
  }
}

TEST_F(AltContigs, ReadsThatAreAlignedToThemNameTheIntervalsThatSuffer) {
  write_genome("c1_copy_alt");
  write("regions.bed", "c1\t2000\t3000\tSAFE\nc1\t30000\t31000\tH19\n");
  const std::string losses =
      "ccsflow stage reads.alt_losses --reads aligned.bam --reference reference.fa --regions "
      "regions.bed";
  ok("ccsflow stage minimap2.align" + inputs);
  EXPECT_THAT(ok(losses), Not(HasSubstr("ALT")));

  ok("ccsflow stage minimap2.align --keep_alt_contigs" + inputs);
  EXPECT_LT(std::stoi(well_placed()), 30);
  EXPECT_THAT(ok(losses),
              ::testing::AllOf(HasSubstr("H19 (c1:30000-31000)"), Not(HasSubstr("SAFE"))));
  const Table stretches = table("alt_losses.bed");
  ASSERT_EQ(stretches.size(), 2);
  EXPECT_NEAR(std::stoi(stretches[1][1]), 15'000, 600);
  EXPECT_NEAR(std::stoi(stretches[1][2]), 45'000, 600);
  EXPECT_EQ(stretches[1][3], "c1_copy_alt");
}

}  // namespace ccsflow::test
