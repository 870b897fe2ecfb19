// A sample's own VCF, and the haplotype tags that its reads came with.

#include "lib/hts/haplotype_tags.hpp"
#include "lib/phasing/given_phase.hpp"
#include "tests/support/diploid.hpp"
#include "tests/support/reads.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class GivenVcf : public Sandbox {
 protected:
  using Snv = Diploid::Snv;

  GivenVcf() {
    person.write_fasta(path("ref.fa"));
    person.write_bam(path("reads.bam"), {.coverage = 16});
  }

  std::string route(const std::string& options = "--vcf in.vcf --phase") const {
    return ok("ccsflow stage reads.route --sample S" + inputs + options);
  }
  /// Takes in.vcf to haplotagged.bam by the route that a run would.
  std::string tag(const std::string& phaser = "phase") const {
    const std::string said = route();
    ok("ccsflow stage reads.import_vcf --vcf in.vcf --reference ref.fa --sample S");
    const bool phase = said.find("haplotypes: phase") != said.npos;
    if (phase) {
      ok("ccsflow stage " + phaser + ".phase --keep_phased --vcf imported.vcf.gz" + inputs);
    }
    return said + ok("ccsflow stage " + phaser + ".haplotag" + inputs +
                     (phase ? "--vcf phased.vcf.gz" : "--vcf imported.vcf.gz"));
  }
  /// For each phase set, whether haplotype 1 is the person's first. Every set must be consistent,
  /// and nearly every read tagged.
  std::map<std::uint32_t, bool> sets() const {
    std::map<std::uint32_t, bool> straight;
    int untagged = 0;
    for (const bio::Record& read : read_all(path("haplotagged.bam"))) {
      const bio::HaplotypeTags tags = bio::haplotype_tags(*read);
      untagged += tags.haplotype == 0 ? 1 : 0;
      if (tags.haplotype == 0) continue;
      const bool same = bio::name_of(*read)[1] - '0' == tags.haplotype;
      EXPECT_EQ(straight.try_emplace(tags.phase_set, same).first->second, same)
          << bio::name_of(*read);
    }
    EXPECT_LE(untagged, 2);
    return straight;
  }

  const Diploid person;
  const std::string inputs = " --reads reads.bam --reference ref.fa ";
};

TEST_F(GivenVcf, PhaseSetsStayApartHoweverTheyAreWritten) {
  struct Spelling {
    const char* type;
    const char* first;
    const char* second;
  };
  for (const Spelling spelling : {Spelling{"Integer", "7", "9"},
                                  {"String", "7", "9"},
                                  {"String", "left", "right"},
                                  {nullptr, "7", "9"},
                                  {"Integer", "left", "right"},
                                  {"Integer", "5000000001", "5000000002"},
                                  {"Float", "1000001", "1000002"},
                                  {"Integer", ".", "1"}}) {
    SCOPED_TRACE(spelling.second);
    write("in.vcf",
          person.vcf(
              [&](const Snv& snv) {
                const bool late = snv.position > 30'000;
                return fmt::format("GT:PS\t{}:{}", Diploid::phased_genotype(snv, late),
                                   late ? spelling.second : spelling.first);
              },
              spelling.type ? fmt::format("##FORMAT=<ID=PS,Number=1,Type={},Description=\"Set\">\n",
                                          spelling.type)
                            : ""));
    EXPECT_THAT(tag(), HasSubstr("haplotypes: tag"));
    EXPECT_EQ(sets().size(), 2);
    if (!spelling.type || spelling.type == std::string("Integer")) continue;
    ok("bcftools view -Ou -o in.bcf in.vcf; ccsflow stage phase.haplotag --vcf in.bcf" + inputs);
    EXPECT_EQ(sets().size(), 2);
  }
}

TEST_F(GivenVcf, NeighboursThatAShortReadCallerPhasedArePhasedAgain) {
  for (const char* field : {"PS", "PID", "DP"}) {
    write("in.vcf", person.vcf([&](const Snv& snv) {
      const int kilobase = snv.position / 1000;
      return kilobase % 3 != 0
                 ? Diploid::unphased(snv)
                 : fmt::format("GT:{}\t{}:{}", field,
                               Diploid::phased_genotype(snv, kilobase % 2 == 0), kilobase);
    }));
    EXPECT_THAT(tag(), HasSubstr("all are phased from the reads")) << field;
    EXPECT_EQ(sets().size(), 1) << field;
  }
}

TEST_F(GivenVcf, APartlyPhasedFileKeepsItsPhaseAndGetsTheRest) {
  REQUIRE_COMMAND("command -v whatshap");
  for (const bool swapped : {false, true}) {
    write("in.vcf", person.vcf([&](const Snv& snv) {
      return snv.position < 30'000 ? Diploid::unphased(snv)
                                   : "GT:PS\t" + Diploid::phased_genotype(snv, swapped) + ":7";
    }));
    EXPECT_THAT(tag(swapped ? "whatshap" : "phase"), HasSubstr("partly phased"));
    EXPECT_THAT(sets(), ElementsAre(::testing::Pair(7, !swapped), ::testing::_));
  }
}

TEST(GivenPhase, IsJudgedOnEveryContig) {
  bio::HetSites sites;
  for (int i = 0; i < 20'000; ++i) {
    // As in a trio, where a site at which all three are heterozygous has no phase.
    sites["chr1"].push_back(
        {hts_pos_t{1000} * i, {'A', 'C'}, i % 5 == 0 ? std::nullopt : std::optional(1)});
  }
  EXPECT_THAT(bio::judge_given_phase(sites), ::testing::FieldsAre(16'000, 0));
  for (int i = 0; i < 50; ++i) {
    sites["chrX"].push_back({hts_pos_t{1000} * i, {'A', 'C'}, std::nullopt});
  }
  EXPECT_THAT(bio::judge_given_phase(sites), ::testing::FieldsAre(16'000, 50));
}

TEST_F(GivenVcf, TelomeresHaveLegalPositions) {
  std::string text = person.vcf(Diploid::unphased);
  text.insert(text.find("\nc1\t") + 1, "c1\t0\t.\tN\tN[c1:5000[\t50\tPASS\t.\tGT\t0/1\n");
  write("in.vcf", text + "c1\t60001\t.\tN\t]c1:5000]N\t50\tPASS\t.\tGT\t0/1\n");
  tag();
  EXPECT_EQ(sets().size(), 1);
  EXPECT_EQ(ok("zgrep -v ^# phased.vcf.gz | cut -f 2 | sed -n '1p;$p'"), "0\n60001\n");
}

TEST_F(GivenVcf, AFileWithNothingToPhaseSaysWhy) {
  for (const auto& [genotype, reason] :
       {std::pair("1/1", "are homozygous"), {"1|0|1|0", "are polyploid"}, {"1", "are haploid"}}) {
    write("in.vcf",
          person.vcf([cell = std::string(genotype)](const Snv&) { return "GT\t" + cell; }));
    EXPECT_THAT(tag(), ::testing::AllOf(HasSubstr("in.vcf has no usable heterozygous SNV"),
                                        HasSubstr(reason),
                                        HasSubstr("none of 104 aligned reads could be tagged")));
  }
}

TEST_F(GivenVcf, FewTaggedReadsAreReported) {
  write("in.vcf", person.vcf(Diploid::unphased));
  EXPECT_THAT(tag(), Not(HasSubstr("could be tagged")));
  write("in.vcf", person.vcf([](const Snv& snv) {
    return snv.position < 10'000 ? Diploid::unphased(snv) : "GT\t./.";
  }));
  EXPECT_THAT(tag(), ::testing::ContainsRegex("only [0-9]+ of 104 aligned reads could be tagged"));
}

TEST_F(GivenVcf, TagsAsTextAreUsedAndOtherHaplotypesReported) {
  const auto route_with = [&](const std::string& haplotype) {
    person.write_bam(path("plain.bam"), {.coverage = 16});
    ok("samtools view -h plain.bam | awk '!/^@/ { $0 = $0 \"\\tHP:Z:\" " + haplotype +
       " } 1' | samtools view -b -o reads.bam");
    return route("");
  };
  EXPECT_THAT(route_with("substr($1, 2, 1)"),
              ::testing::AllOf(HasSubstr("haplotypes: existing"), Not(HasSubstr("looked at"))));
  EXPECT_THAT(route_with("(NR % 8 + 1)"),
              ::testing::AllOf(HasSubstr("haplotypes: existing"), HasSubstr("are thin")));
  EXPECT_THAT(route_with("3"),
              ::testing::AllOf(Not(HasSubstr("existing")), HasSubstr("HP tags other than 1 or 2")));
}

}  // namespace ccsflow::test
