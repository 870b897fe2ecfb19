#include "genotypes/support.hpp"
#include "tests/support/diploid.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Identity : public Sandbox {
 protected:
  void count(const std::string& name, const Diploid& person, const Diploid::Reads& reads) const {
    person.write_bam(path(name + ".bam"), reads);
    genotypes::write_windows(genotypes::count_bases({path(name + ".bam")}), path(name + ".counts"));
  }
  static std::string compare(const Strings& names) {
    std::string command = "ccsflow stage genotypes.compare --sample S";
    for (const std::string& name : names) {
      command += fmt::format(" --counts {0}.counts --files {0}.bam", name);
    }
    return command;
  }

  const Diploid father{1};
  const Diploid mother{2};
  const Diploid child = father.child_with(mother);
};

TEST_F(Identity, FilesOfTwoPeopleAreRefusedByName) {
  count("father", father, {.coverage = 40});
  count("again", father, {.seed = 2});
  count("mother", mother, {.coverage = 10, .seed = 3});
  count("child", child, {.coverage = 15, .error_rate = 0.04, .seed = 4});
  for (const std::string stranger : {"mother", "child"}) {
    EXPECT_THAT(fails(2, compare({"again", stranger, "father"})),
                ::testing::ContainsRegex("father.bam and .*" + stranger +
                                         ".bam have the genotypes of two different people"));
  }
}

TEST_F(Identity, OnePersonsFilesAndVcfPassWhateverTheirDepthErrorsOrTumour) {
  write("own.vcf", father.vcf(Diploid::unphased));
  unsigned seed = 0;
  Strings names;
  for (const int coverage : {3, 7, 12, 40}) {
    for (const double second_share : {0.0, 0.2, 0.5, 0.85}) {
      ++seed;
      count(names.emplace_back(std::to_string(seed)), father,
            {coverage, second_share, seed % 3 * 0.03, seed});
      ok(compare({names.back()}) + " --vcf own.vcf");
      ok(compare(names));
    }
  }
  EXPECT_THAT(ok(compare({"1"})), HasSubstr("1.bam is nowhere deep enough"));
  EXPECT_THAT(ok(compare({"13"}) + " --vcf own.vcf"), HasSubstr("widespread allelic imbalance"));
  EXPECT_THAT(ok(compare({"15"}) + " --vcf own.vcf"), Not(HasSubstr("imbalance")));
}

TEST_F(Identity, AnotherPersonsVcfIsRefused) {
  count("child", child, {});
  Diploid only_heterozygous = father;
  std::erase_if(only_heterozygous.snvs,
                [](const auto& snv) { return snv.on_haplotype[0] == snv.on_haplotype[1]; });
  for (const Diploid& other : {father, only_heterozygous, Diploid(3)}) {
    write("other.vcf", other.vcf(Diploid::unphased));
    EXPECT_THAT(fails(2, compare({"child"}) + " --vcf other.vcf"),
                HasSubstr("other.vcf: the reads of the sample S do not support its genotypes"));
  }
}

TEST_F(Identity, TellsARealTrioApartButNotHalvesOfOneFile) {
  REQUIRE_DATA();
  for (const std::string trio : {"trio", "trio-snv"}) {
    ok("for name in HG002 HG003 HG004; do cp $DATA/hifi/" + trio + R"(/$name.bam* .
          ccsflow stage genotypes.count --reads $name.bam; mv base_counts.bin $name.counts; done; rm HG*.bam*)");
    ok("touch HG00{2,3,4}.bam");
    fails(2, compare({"HG003", "HG004"}));
    // In the first region, the child is almost wholly homozygous, as a tumour might be.
    EXPECT_THAT(fails(trio == "trio" ? 0 : 2, compare({"HG002", "HG003"})),
                HasSubstr(trio == "trio" ? "differ in their genotypes" : "two different people"));
  }
  for (const std::string set : {"hifi/chr20", "nanopore/r9-giab", "nanopore/r10-giab"}) {
    ok("samtools view -b -s 1.3 -o a.bam -U b.bam $DATA/" + set + R"(/reads.bam
        for name in a b; do samtools index $name.bam
          ccsflow stage genotypes.count --reads $name.bam; mv base_counts.bin $name.counts; done)");
    ok(compare({"a", "b"}) + " --vcf $DATA/" + set + "/truth.vcf");
  }
}

TEST_F(Identity, RecurrentNanoporeErrorsDoNotMakeALostHaplotypeAConflict) {
  REQUIRE_DATA();
  ok(R"(set=$DATA/nanopore/r9-giab; in=(--reads $set/reads.bam --reference $set/ref.fa)
    ccsflow stage phase.phase ${in[@]} --vcf $set/truth.vcf
    ccsflow stage phase.haplotag ${in[@]} --vcf phased.vcf.gz
    samtools view -b -d HP:2 -o tumour.bam haplotagged.bam; samtools index tumour.bam
    ccsflow stage genotypes.count --reads tumour.bam; mv base_counts.bin tumour.counts)");
  EXPECT_THAT(ok(compare({"tumour"}) + " --vcf $DATA/nanopore/r9-giab/truth.vcf"),
              HasSubstr("widespread allelic imbalance"));
}

}  // namespace ccsflow::test
