#include "tests/support/testing.hpp"

namespace ccsflow::test {

/// Reads over 100 bases of "CGAAAAAAAA" repeats.
class Imprinting : public Sandbox {
 protected:
  Imprinting() { write("ref.fa", ">chr1\n" + repeats(100) + "\n"); }

  static std::string repeats(int count) {
    std::string bases;
    for (int i = 0; i < count; ++i) bases += "CGAAAAAAAA";
    return bases;
  }

  /// Adds reads of which each has its first `methylated` of ten CpGs methylated.
  void add(int start, int count, int haplotype, int set, int methylated) {
    std::string likelihoods;
    for (int i = 0; i < 10; ++i) likelihoods += i < methylated ? ",250" : ",5";
    for (int i = 0; i < count; ++i) {
      sam_ += fmt::format(
          "r{}\t0\tchr1\t{}\t60\t100M\t*\t0\t0\t{}\t*\tMM:Z:C+m?,0,0,0,0,0,0,0,0,0,0;\tML:B:C{}"
          "\tHP:i:{}\tPS:i:{}\n",
          sam_.size(), start + 1, repeats(10), likelihoods, haplotype, set);
    }
  }

  std::string report(const std::string& regions, const std::string& columns) {
    write("reads.sam", "@SQ\tSN:chr1\tLN:1000\n" + sam_);
    write("regions.txt", regions);
    write("dmrs.bed", "chr1\t20\t30\n");
    ok("ccsflow stage imprinting.report --reads reads.sam --reference ref.fa --regions regions.txt "
       "--dmrs dmrs.bed");
    return cut("imprinting.tsv", columns);
  }
  std::string cut(const std::string& file, const std::string& columns) const {
    return ok(fmt::format("tail -n +2 {} | cut -f {} | tr '\\t' ' '", file, columns));
  }

 private:
  std::string sam_;
};

TEST_F(Imprinting, TellsTheStatusesApartWithinOnePhaseSet) {
  add(0, 5, 1, 7, 9);
  add(0, 4, 2, 7, 1);
  add(0, 1, 2, 8, 10);  // of another set, so of neither haplotype
  for (const auto& [start, methylated] : {std::pair(100, 9), {200, 1}, {300, 5}}) {
    add(start, 4, 1, 7, methylated);
    add(start, 4, 2, 7, methylated);
  }
  add(400, 2, 1, 7, 10);
  add(400, 9, 2, 7, 0);
  EXPECT_EQ(
      report("1 0 100 A\n1 100 200 B\n1 200 300 C\n1 300 400 D\n1 400 500 E\n1 0 40 F\n2 1 9 G\n",
             "4,6,7,11-15,17,19,22"),
      "A 7 10 0.9000 0.1000 0.8000 5 4 allele_specific 10 0\n"
      "B 7 10 0.9000 0.9000 0.0000 4 4 both_methylated 8 71\n"
      "C 7 10 0.1000 0.1000 0.0000 4 4 both_unmethylated 8 171\n"
      "D 7 10 0.5000 0.5000 0.0000 4 4 both_intermediate 8 271\n"
      "E 7 10 1.0000 0.0000 1.0000 2 9 too_little_data 11 371\n"
      "F 7 4 NA NA NA 5 4 too_little_data 10 0\n"
      "G . 0 NA NA NA 0 0 too_little_data 0 NA\n");
  EXPECT_EQ(cut("imprinting_summary.tsv", "1-12"),
            "well_characterized 0 0 NA NA NA NA 0 0 0 0 0\n"
            "other 7 5 0.0000 0.0000 0.8000 0.4000 1 1 1 1 3\n");
}

TEST_F(Imprinting, LabelsAPhaseSetUnlessItsIntervalsConflict) {
  for (const auto& [start, set] : {std::pair(0, 1), {100, 1}, {200, 2}, {300, 2}, {400, 3}}) {
    add(start, 6, 1, set, start == 100 ? 0 : 10);
    add(start, 6, 2, set, start == 100 ? 10 : 0);
  }
  report(
      "chromosome,start,end,origin,ref\nchr1,1,100,Maternal,\"X,Y\"\nchr1,101,200,Paternal,X\n"
      "chr1,201,300,Maternal,\"X,Y\"\nchr1,301,400,Paternal,X\nchr1,401,500,Paternal,\"X,X\"\n",
      "1");
  ok("ccsflow stage imprinting.origin --table imprinting.tsv");
  EXPECT_EQ(cut("parent_of_origin.tsv", "4-8"),
            "1 maternal paternal 0.999 imprinting\n2 . . NA conflict\n3 paternal maternal 0.900 "
            "imprinting\n");
  write(
      "votes.tsv",
      "sample\tchrom\tstart\tend\tphase_set\thp1_paternal\thp1_maternal\n"
      "kid\tchr1\t0\t200\t1\t19\t1\nkid\tchr1\t200\t400\t2\t0\t9\nkid\tchr1\t400\t500\t3\t6\t4\n");
  EXPECT_THAT(
      ok("ccsflow stage imprinting.origin --table imprinting.tsv --votes votes.tsv --sample kid"),
      HasSubstr("imprinting contradicts the pedigree in 1 of 2"));
  EXPECT_EQ(cut("parent_of_origin.tsv", "5,7,8,13"),
            "paternal 0.950 pedigree no\nmaternal 0.999 pedigree partly\n. NA conflict NA\n");
}

TEST_F(Imprinting, ReadsBedAndThePublishedTables) {
  add(0, 1, 1, 1, 5);
  for (const char* regions :
       {"track name=x\n1 10 90 A\n", "chr1\t1e+01\t90.0\tA\n",
        "chrom,start,end,name\r\nchr1,10,90,A\r\n",
        "#chrom\tstart\tend\tname\torigin\nchr1\t10\t90\tA\tMaternal\n",
        "chromosome,start,end,origin,name\nchr1,10,90,Maternal,A\n",
        ("A title\nChromosome\tStart\tEnd\tMethylated_allele\tName\tReference\n"
         "chr1\t11\t90\tMaternal\tA\tX\n")}) {
    EXPECT_EQ(report(regions, "2-4,7"), "10 90 A 8\n") << regions;
  }
  REQUIRE_DATA();
  report(ok("cat $DATA/assets/Imprinted_DMR_List_V1.0.tsv; printf 'chr1\t1\t9\tMaternal\tA\tX\n'"),
         "1");
  EXPECT_EQ(cut("imprinting_summary.tsv", "1,2"), "well_characterized 102\nother 104\n");
}

TEST_F(Imprinting, PicksTheListByGenomeAndRefusesOneThatCannotMatch) {
  const std::string choose = "ccsflow stage imprinting.choose --reference ref.fa";
  EXPECT_THAT(ok(choose), HasSubstr("needs --imprinted_regions"));
  for (const char* regions : {"NC_1\t1\t2\n", "chr1\t5000\t6000\n"}) {
    write("other.bed", regions);
    EXPECT_THAT(fails(2, choose + " --regions other.bed"),
                HasSubstr("other.bed: none of its intervals is on a contig"));
  }
  for (const std::string end : {"2,000", "2.000", "1.25E+08"}) {
    write("bad.bed", "chr1\t1\t2\nchr1\t1\t" + end + "\n");
    EXPECT_THAT(fails(2, choose + " --regions bad.bed"), HasSubstr("bad.bed:2:"));
  }
  // A sparse file, with an index that fits it.
  const std::string genome = R"(printf '>%-4s\n' $n > ref.fa; truncate -s $((l + 5)) ref.fa
    echo A >> ref.fa; printf "$n\t$l\t6\t$l\t$((l + 1))\n" > ref.fa.fai)";
  ok("n=chr1 l=248956422;" + genome);
  EXPECT_THAT(ok(choose), HasSubstr("asset:imprinted_grch38"));
  ok("n=1 l=248387328;" + genome);
  EXPECT_THAT(ok(choose), HasSubstr("asset:imprinted_chm13"));
}

}  // namespace ccsflow::test
