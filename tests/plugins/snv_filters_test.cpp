#include "tests/support/diploid.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class SnvFilters : public Sandbox {
 protected:
  /// No person has an SNV here.
  static constexpr int kSite = 30'000;

  void call(const Diploid::Reads& reads, const std::string& platform = "hifi") {
    person.write_fasta(path("ref.fa"));
    person.write_bam(path("reads.bam"), reads);
    ok("ccsflow stage snv.call --reads reads.bam --reference ref.fa --platform " + platform);
  }
  std::string query(const std::string& condition, const std::string& fields) const {
    return ok(fmt::format("bcftools query -i '{}' -f '{}' variants.vcf.gz", condition, fields));
  }
  std::string at_site(const std::string& fields = "%FILTER [%GT]") const {
    return query(fmt::format("POS={}", kSite + 1), fields);
  }
  /// Gives the site another base in the reads whose numbers `chosen` accepts.
  auto changed(const std::function<bool(int)>& chosen, char otherwise = 0) const {
    return [=, base = person.other_base(kSite)](std::string& bases, int start, int number) {
      if (start > kSite || start + Diploid::kReadLength <= kSite) return;
      if (chosen(number) || otherwise != 0) {
        bases[static_cast<std::size_t>(kSite - start)] = chosen(number) ? base : otherwise;
      }
    };
  }

  Diploid person;
};

TEST_F(SnvFilters, LowQualMarksASiteThatMostReadsDoNotShow) {
  call({.edit = changed([](int read) { return read % 4 == 0; }, 'N')});
  EXPECT_EQ(at_site(), "LowQual 1/1");
  call({.edit = changed([](int read) { return read % 2 == 0; }, 'N')});
  EXPECT_EQ(at_site(), "PASS 1/1");
}

TEST_F(SnvFilters, ImbalanceMarksARareAllele) {
  call({.coverage = 70, .edit = changed([](int read) { return read % 7 == 0; })});
  EXPECT_EQ(at_site(), "Imbalance 0/1");
  call({.coverage = 70, .edit = changed([](int read) { return read % 4 == 0; })});
  EXPECT_EQ(at_site(), "PASS 0/1");
}

TEST_F(SnvFilters, AGenotypeRewrittenAsHomozygousHasItsOwnQuality) {
  call({.coverage = 70, .edit = changed([](int read) { return read % 7 != 0; })});
  EXPECT_EQ(at_site("%FILTER [%GT %GQ %AD]"), "PASS 1/1 0 10,60");
}

TEST_F(SnvFilters, ShiftedMarksAnAlleleThatFewReadsHaveAsAligned) {
  // All reads have a G for the middle T, but most are aligned with an insertion and a deletion.
  const std::string left = "ACGATCAGCTAGGCATCGAC";
  const std::string right = "CAGTCCGATAGCTAACGTCA";
  write("ref.fa", ">c1\n" + left + "T" + right + "\n");
  for (const auto& [as_mismatch, expected] : {std::pair(4, "Shifted"), {16, "PASS"}}) {
    std::string sam = "@SQ\tSN:c1\tLN:41\n";
    for (int read = 0; read < 20; ++read) {
      sam += fmt::format("r{}\t0\tc1\t1\t60\t{}\t*\t0\t0\t{}G{}\t*\n", read,
                         read < as_mismatch ? "41M" : "20M1I1D20M", left, right);
    }
    write("reads.sam", sam);
    ok("ccsflow stage snv.call --reads reads.sam --reference ref.fa");
    EXPECT_EQ(query("POS=21", "%FILTER"), expected);
  }
}

TEST_F(SnvFilters, DuplexParentsAndReadsBelowHifiAreNoEvidence) {
  call({});
  for (const std::string tag : {"dx:i:-1", "rq:f:0.9"}) {
    EXPECT_THAT(ok("samtools view -h reads.bam | sed '/^h2/s/$/\\t" + tag +
                   "/' > marked.sam;"
                   "ccsflow stage snv.call --reads marked.sam --reference ref.fa"),
                Not(HasSubstr("SNVs: 0")));
    EXPECT_EQ(query("GT=\"het\"", "%POS "), "") << tag;
  }
}

TEST_F(SnvFilters, DiscordantMarksANanoporeErrorOnBothHaplotypesButNoIsolatedCall) {
  const Diploid::Reads reads{
      .coverage = 40, .error_rate = 0.02, .edit = changed([](int read) { return read % 2 == 0; })};
  call(reads, "nanopore");
  EXPECT_EQ(query("FILTER=\"Discordant\"", "%POS "), fmt::format("{} ", kSite + 1));
  std::erase_if(person.snvs, [](const auto& snv) {
    return std::abs(snv.position - kSite) < Diploid::kReadLength;
  });
  call(reads, "nanopore");
  EXPECT_EQ(at_site(), "PASS 0/1");
}

TEST_F(SnvFilters, ErrorsThatAgreeWithEachOtherDoNotCondemnALoneTrueCall) {
  person.snvs = {{kSite + 1000, person.other_base(kSite + 1000), {true, false}}};
  call({.coverage = 40,
        .error_rate = 0.02,
        .edit =
            [&](std::string& bases, int start, int read) {
              for (const int position : {kSite, kSite + 1, kSite + 3}) {
                if (read % 2 == 0 || position < start || position >= start + Diploid::kReadLength) {
                  continue;
                }
                bases[static_cast<std::size_t>(position - start)] = person.other_base(position);
              }
            }},
       "nanopore");
  EXPECT_EQ(query(fmt::format("POS={}", kSite + 1001), "%FILTER [%GT]"), "PASS 0/1");
}

TEST_F(SnvFilters, ARareHaplotypeDoesNotPassAsHomozygousAndIsReported) {
  std::string homozygous;
  for (const auto& snv : person.snvs) {
    if (snv.on_haplotype[0] && snv.on_haplotype[1] && snv.position > 8000 &&
        snv.position < 52'000) {
      homozygous += fmt::format("{} ", snv.position + 1);
    }
  }
  const std::string review = "ccsflow stage genotypes.review --vcf variants.vcf.gz";
  for (const auto& [platform, errors] : {std::pair("hifi", 0.0), {"nanopore", 0.02}}) {
    call({.coverage = 75, .second_share = 0.12, .error_rate = errors}, platform);
    EXPECT_EQ(query("FILTER=\"PASS\" && GT=\"AA\" && POS>8000 && POS<52000", "%POS "), homozygous)
        << platform;
    EXPECT_THAT(ok(review), HasSubstr("widespread allelic imbalance")) << platform;
    call({.error_rate = errors}, platform);
    EXPECT_EQ(ok(review), "") << platform;
  }
  call({.second_share = 0});
  EXPECT_THAT(ok(review), ::testing::ContainsRegex("no usable heterozygous SNV.* are homozygous"));
}

}  // namespace ccsflow::test
