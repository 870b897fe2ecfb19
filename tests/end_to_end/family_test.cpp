#include "lib/hts/vcf.hpp"
#include "lib/tables/imprinting_tables.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Family : public Sandbox {
 protected:
  void simulate(const std::string& member, const std::string& options = "") const {
    ok(
        fmt::format("ccsflow stage simulate.sample --length 100000 --coverage 20 --signal calls "
                    "--member {0} --outdir {0} {1}",
                    member, options));
  }
  static std::string run(const std::string& options) {
    return "ccsflow run ccsmethphase --input sheet.csv --genome child/simulated.fa --cf_mode count "
           "--outdir out " +
           options;
  }

  /// The simulated child's first haplotype is the father's.
  void expect_true_parents(const std::string& basis, const std::string& agrees) const {
    auto truth = bio::read_het_sites(path("child/truth.vcf.gz"));
    auto called =
        bio::read_het_sites(path("out/test/vcf/phase_phased/G.kid.SNV_PASS.phased.vcf.gz"));
    const Table sets = table("out/test/imprinting/G.kid.parent_of_origin.tsv | tail -n +2");
    ASSERT_EQ(sets.size(), 3);
    for (const Strings& set : sets) {
      const bio::HetSite& site = called[set[0]].at(10);
      const auto real = std::ranges::find(truth[set[0]], site.position, &bio::HetSite::position);
      ASSERT_NE(real, truth[set[0]].end());
      EXPECT_EQ(set[4], real->bases == site.bases ? "paternal" : "maternal");
      EXPECT_GT(std::stod(set[6]), 0.95);
      EXPECT_EQ(set[7], basis);
      EXPECT_EQ(set.back(), agrees);
    }
  }
};

TEST_F(Family, ASimulatedTrioIsLabelledByImprintingAndByPedigree) {
  for (const char* member : {"child", "father", "mother"}) simulate(member, "--contigs 3");
  write("sheet.csv",
        "Group_ID,Sample_ID,Type,Path\nG,kid,hifi,child/simulated.bam\n"
        "G,dad,hifi,father/simulated.bam\nG,mum,hifi,mother/simulated.bam\n");
  const std::string command = run("--imprinted_regions child/truth.imprinted.tsv");
  ok(command);
  expect_true_parents("imprinting", "NA");
  for (const char* pedigree :
       {"F kid dad mum 1 0\nF dad 0 0 1 0\nF mum 0 0 2 0\n", "F\tkid\t0\tmum\t1\t0\n",
        "\xEF\xBB\xBFOur trio\r\nFamily;Mother;Father;Sample ID;Sex\r\n\r\nF;;dad;kid;male\r\n"}) {
    write("trio.ped", pedigree);
    ok(command + " --pedigree trio.ped");
    expect_true_parents("pedigree", "yes");
  }
  const auto interval =
      bio::read_table<bio::ImprintingRow>(path("out/test/imprinting/G.kid.imprinting.tsv")).at(0);
  EXPECT_GT(interval.mendel_sites, 20);
  EXPECT_EQ(interval.father_errors, 0);

  write("trio.ped", "F kid elsewhere 0 1 0\n");
  ok("bcftools reheader -s <(echo elsewhere) father/truth.vcf.gz > parents.vcf.gz");
  ok(command + " --pedigree trio.ped --pedigree_vcf parents.vcf.gz");
  expect_true_parents("pedigree", "yes");

  EXPECT_THAT(fails(2, command + " --pedigree trio.ped"),
              HasSubstr("trio.ped: it gives no Sample_ID of the sheet a parent"));
  write("trio.ped", "F kid mum dad 1 0\nF dad 0 0 1 0\n");
  EXPECT_THAT(fails(2, command + " --pedigree trio.ped"),
              HasSubstr("dad is the mother of kid, but is listed as male"));
  write("trio.ped", "F dad 0 mum 1 0\n");
  EXPECT_THAT(fails(1, command + " --pedigree trio.ped"),
              HasSubstr("mum cannot be the mother of dad"));
}

TEST_F(Family, Hg002IsLabelledFromHisFathersReads) {
  REQUIRE_DATA();
  write("pair.ped", "A HG002 HG003 HG004 1 0\n");
  write(
      "sheet.csv",
      fmt::format(
          "Group_ID,Sample_ID,Type,Path\nG,HG002,hifi,{0}/reads.bam\nG,HG003,hifi,{0}/father.bam\n",
          data("hifi/chr20").string()));
  ok("ccsflow run ccsmethphase --input sheet.csv --genome $DATA/hifi/chr20/ref.fa --realign "
     "--pedigree pair.ped --run_call_mods false --run_call_freq false --outdir out;"
     "ln -s out/test/vcf/*/G.HG002.*phased.vcf.gz phased.vcf.gz; ln -s "
     "out/test/imprinting/G.HG002.parent_of_origin.tsv parent_of_origin.tsv");
  // Wherever the father's own calls have a base twice, it must be on the haplotype labelled his.
  const auto sites = bio::read_het_sites(path("phased.vcf.gz")).begin()->second;
  std::map<std::int64_t, std::string> labels;
  for (const Strings& set : table("parent_of_origin.tsv | tail -n +2")) {
    labels[std::stoi(set[3])] = set[4];
  }
  int checked = 0;
  for (const Strings& row : parse_table(ok("bcftools query -i 'GT=\"AA\" && FILTER=\"PASS\"' -f "
                                           "'%POS0\t%ALT\n' out/test/vcf/*/G.HG003.snv.vcf.gz"))) {
    const auto site = std::ranges::find(sites, std::stoi(row[0]), &bio::HetSite::position);
    if (site == sites.end() || !site->phase_set) continue;
    EXPECT_EQ(labels[*site->phase_set], site->bases[0] == row[1][0] ? "paternal" : "maternal");
    ++checked;
  }
  EXPECT_GE(checked, 10);
}

TEST_F(Family, GroupsAreComparedThroughDssWithReplicates) {
  REQUIRE_COMMAND("Rscript -e 'packageVersion(\"DSS\")'");
  simulate("child");
  simulate("father");
  // The cases have lost all methylation in the second half.
  ok("for member in child father; do"
     " ccsflow stage minimap2.align --reads $member/simulated.bam --reference child/simulated.fa "
     "--outdir $member;"
     " ccsflow stage simulate.sample --length 100000 --coverage 20 --signal calls --member $member "
     "--methylation none --outdir lost;"
     " ccsflow stage minimap2.align --reads lost/simulated.bam --reference child/simulated.fa "
     "--outdir lost;"
     " samtools view -e 'endpos < 50000' -o left.bam $member/aligned.bam; samtools view -e 'pos > "
     "50000' -o right.bam lost/aligned.bam;"
     " samtools merge -c -p $member/case.bam left.bam right.bam; done");
  write("sheet.csv",
        "Group_ID,Sample_ID,Type,Path\ncontrol,A,hifi,child/aligned.bam\ncontrol,B,hifi,father/"
        "aligned.bam\n"
        "case,C,hifi,child/case.bam\ncase,D,hifi,father/case.bam\n");
  const std::string command =
      run("--run_clair3 false --run_whatshap false --dmr_caller dss --compare ");
  EXPECT_THAT(fails(2, command + "case,healthy"),
              HasSubstr("no Group_ID 'healthy'; it has case, control"));
  ok(command + "'case, control'");
  const Table regions = table("out/test/diff_methyl/case_vs_control.callDMR.txt | tail -n +2");
  std::array<int, 2> cpgs{};
  for (const Strings& region : regions) {
    const bool true_one = std::stoi(region[1]) > 50'000 && std::stod(region[7]) < 0;
    cpgs.at(true_one ? 1 : 0) += std::stoi(region[4]);
  }
  EXPECT_GT(cpgs[1], 300);
  EXPECT_LT(cpgs[0], cpgs[1] / 10);
  EXPECT_THAT(read("out/test/report.html"),
              ::testing::AllOf(HasSubstr("case_vs_control"),
                               HasSubstr("Groups were compared with DSS 2.")));
}

}  // namespace ccsflow::test
