#include "lib/hts/haplotype_tags.hpp"

#include "lib/hts/instrument.hpp"
#include "tests/support/reads.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class RecordFields : public Sandbox {
 protected:
  fs::path one_read(const std::string& name, const std::string& tags) const {
    write("read.sam", "@HD\tVN:1.6\n" + name + "\t4\t*\t0\t0\t*\t*\t0\t0\tACGT\t*\t" + tags + "\n");
    return path("read.sam");
  }
  std::tuple<int, std::uint32_t, bool> haplotype(const std::string& tags) const {
    const auto found = bio::haplotype_tags(*read_all(one_read("read", tags)).at(0));
    return {found.haplotype, found.phase_set, found.other_haplotype};
  }
};

TEST_F(RecordFields, HaplotypesAreReadAsNumbersOrText) {
  using ::testing::FieldsAre;
  EXPECT_THAT(haplotype("HP:i:2\tPS:i:248956422"), FieldsAre(2, 248956422, false));
  EXPECT_THAT(haplotype("HP:Z:1\tPS:Z:301"), FieldsAre(1, 301, false));
  EXPECT_THAT(haplotype("HP:A:2"), FieldsAre(2, 0, false));
  EXPECT_THAT(haplotype("HP:Z:2-1\tPS:Z:."), FieldsAre(2, 0, false));
  for (const char* untagged : {"PS:i:301", "HP:i:0", "HP:Z:."}) {
    EXPECT_THAT(haplotype(untagged), FieldsAre(0, 0, false)) << untagged;
  }
  for (const char* other : {"HP:i:3\tPS:i:301", "HP:Z:3", "HP:i:257", "HP:i:-1", "HP:Z:left"}) {
    EXPECT_THAT(haplotype(other), FieldsAre(0, 0, true)) << other;
  }
  EXPECT_EQ(haplotype("HP:i:1\tPS:Z:block_a"), haplotype("HP:Z:1\tPS:Z:block_a"));
  EXPECT_NE(haplotype("HP:i:1\tPS:Z:block_a"), haplotype("HP:i:1\tPS:Z:block_b"));
}

TEST_F(RecordFields, AMovieNamesItsInstrument) {
  for (const auto& [serial, instrument] : {std::pair("m54306", "Sequel"),
                                           {"m54306U", "Sequel II"},
                                           {"m54306Ue", "Sequel II"},
                                           {"m64011e", "Sequel II"},
                                           {"m84011", "Revio"}}) {
    EXPECT_THAT(bio::instruments_of(one_read(serial + std::string("_220101_1/7/ccs"), "np:i:9")),
                ElementsAre(instrument));
  }
}

}  // namespace ccsflow::test
