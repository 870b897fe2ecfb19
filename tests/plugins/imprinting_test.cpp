#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Imprinting : public Sandbox {
 protected:
  Imprinting() {
    std::array<std::string, 2> beds;
    for (int position = 10; position < 200; position += 10) {
      for (const std::size_t haplotype : {0U, 1U}) {
        // The first site is deep, and the second phase set has its labels the other way round.
        const int percent = position == 10 ? 0 : (haplotype == 0) == (position < 70) ? 100 : 50;
        beds.at(haplotype) +=
            fmt::format("chr1\t{0}\t{0}\tPS:{1}\t0\t+\t0\t0\t0\t{2}\t{3}\n", position,
                        position < 70 ? 1 : 2, position == 10 ? 10 : 2, percent);
      }
    }
    write("hp1.bed", beds[0]);
    write("hp2.bed", beds[1]);
  }

  std::string report(const std::string& regions) {
    write("regions.txt", regions);
    ok("ccsflow stage imprinting.report --hp1 hp1.bed --hp2 hp2.bed --regions regions.txt");
    return ok("tail -n +2 imprinting.tsv | cut -f 2,4,6,7,11- | tr '\\t' ' '");
  }
};

TEST_F(Imprinting, PoolsTheCallsOfOnePhaseSet) {
  EXPECT_EQ(report("chr1\t10\t90\tA\nchr1\t60\t200\tB\nchr1\t10\t50\tfew\nchr2\t1\t9\tnone\n"),
            "10 A 1 6 0.5000 0.2500 0.2500\n60 B 2 13 0.5000 1.0000 0.5000\n10 few 1 4 NA NA NA\n1 "
            "none . 0 NA NA NA\n");
}

TEST_F(Imprinting, ReadsBedAndThePublishedTables) {
  for (const char* regions :
       {"track name=x\n1 10 90 A\n", "chrom,start,end,name\r\nchr1,10,90,A\r\n",
        "A title\nChromosome\tStart\tEnd\tMethylated_allele\tName\nchr1\t11\t90\tMaternal\tA\n"}) {
    EXPECT_EQ(report(regions), "10 A 1 6 0.5000 0.2500 0.2500\n") << regions;
  }
}

TEST_F(Imprinting, PicksTheListByGenomeAndRefusesOneThatCannotMatch) {
  write("ref.fa", ">chr1\nACGT\n");
  const std::string choose = "ccsflow stage imprinting.choose --reference ref.fa";
  EXPECT_THAT(ok(choose), HasSubstr("needs --imprinted_regions"));
  write("other.bed", "NC_1\t1\t2\n");
  EXPECT_THAT(fails(2, choose + " --regions other.bed"),
              HasSubstr("other.bed: none of its intervals is on a contig"));
  write("bad.bed", "chr1\t1\t2\nchr1\t1,000\t2,000\n");
  EXPECT_THAT(fails(2, choose + " --regions bad.bed"), HasSubstr("bad.bed:2:"));
  // A sparse file, with an index that fits it.
  const std::string genome = R"(printf '>%-4s\n' $n > ref.fa; truncate -s $((l + 5)) ref.fa
    echo A >> ref.fa; printf "$n\t$l\t6\t$l\t$((l + 1))\n" > ref.fa.fai)";
  ok("n=chr1 l=248956422;" + genome);
  EXPECT_THAT(ok(choose), HasSubstr("asset:imprinted_grch38"));
  ok("n=1 l=248387328;" + genome);
  EXPECT_THAT(ok(choose), HasSubstr("asset:imprinted_chm13"));
}

}  // namespace ccsflow::test
