// Which reads, calls and sites count, on the kinds of file that basecallers write.

#include "lib/mods/pileup.hpp"
#include "lib/mods/site_options.hpp"
#include "tests/support/molecules.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

using bio::Outcome;

class CountingRules : public Sandbox {
 protected:
  static constexpr const char* kOnt = "@RG\tID:1\tPL:ONT\n";
  static constexpr const char* kPacBio = "@RG\tID:1\tPL:PACBIO\n";

  CountingRules() { write("ref.fa", ">c\n" + genome + "\n"); }

  static ModGroup all(const char* head, int likelihood) {
    return {head, [likelihood](int) { return likelihood; }};
  }

  void add(int count, const std::vector<ModGroup>& groups, const std::string& tags = "",
           const std::string& bases = "") {
    for (int i = 0; i < count; ++i) {
      molecules.push_back({fmt::format("r{}", molecules.size()), 0, bases.empty() ? genome : bases,
                           molecules.size() % 2 == 1, groups, tags});
    }
  }

  std::string command(const std::string& header, const std::string& options = "") {
    write("reads.sam", to_sam(genome.size(), molecules, header));
    return "ccsflow stage pileup.store --reads reads.sam --reference ref.fa --options '--seed 1 " +
           options + "'";
  }

  /// Builds the store, and gives all reads' calls at each site.
  std::map<std::size_t, bio::SiteCalls> sites(const std::string& header = "",
                                              const std::string& options = "") {
    ok(command(header, options));
    const bio::CallStore store({path("sample.calls")});
    summary = store.summary();
    std::map<std::size_t, bio::SiteCalls> found;
    pile_up(store, store.contigs().at(0), {},
            [&](const bio::Site& site) { found[site.position] = site.tracks[0]; });
    return found;
  }

  double methylated_share() const {
    return static_cast<double>(summary.count(Outcome::kMethylated)) /
           static_cast<double>(summary.usable_calls());
  }

  std::mt19937 random{1};
  const std::string genome = random_genome(3000, 20, random);
  const std::size_t first_cpg = genome.find("CG");
  std::vector<Molecule> molecules;
  bio::ReadSummary summary;
};

TEST_F(CountingRules, ASiteIsACpgOfTheReferenceOrOfTheSample) {
  const std::size_t allele = genome.find("CA", 100);
  const std::size_t error = genome.find("CA", 200);
  std::string haplotype = genome;
  haplotype[allele + 1] = 'G';
  haplotype[first_cpg] = 'T';
  add(10, {all("C+m?", 250)});
  add(9, {all("C+m?", 250)}, "", haplotype);
  haplotype[error + 1] = 'G';
  add(1, {all("C+m?", 250)}, "", haplotype);
  auto found = sites();
  EXPECT_FALSE(found.contains(error));
  EXPECT_EQ(summary.calls_off_sites, 1);
  EXPECT_EQ(found[allele].methylated(), 10);
  // The forward reads of the other haplotype have the C but no CpG, and the reverse ones lack the
  // G.
  EXPECT_THAT(found[allele].outcomes, ElementsAre(0, 10, 0, 0, 0, 0, 5, 5));
  EXPECT_EQ(found[first_cpg].usable(), 10);
  EXPECT_TRUE(sites("", "--rules ccsmeth").contains(error));
  EXPECT_FALSE(sites("", "--refsites_only").contains(allele));
}

TEST_F(CountingRules, BothStrandsMeetAtACpgThatADeletionMakes) {
  write("ref.fa", ">c\nAACTTGAA\n");
  std::string sam = "@SQ\tSN:c\tLN:8\n";
  for (int i = 0; i < 12; ++i) {
    sam += fmt::format("r{}\t{}\tc\t1\t60\t3M2D3M\t*\t0\t0\tAACGAA\t*\tMM:Z:C+m?,0;\tML:B:C,250\n",
                       i, i % 2 * 16);
  }
  write("reads.sam", sam);
  EXPECT_EQ(ok("(ccsflow stage pileup.store --reads reads.sam --reference ref.fa; ccsflow stage "
               "pileup.count --calls sample.calls) &> log; cut -f 2,10 freq.count.all.bed"),
            "2\t12\n");
}

TEST_F(CountingRules, CallsWithHydroxyAreThreeWayAndATenthFail) {
  add(9, {all("C+h?", 2), all("C+m?", 250)});
  add(4, {all("C+h?", 30), all("C+m?", 30)});  // unmethylated, though inside 12% to 88%
  add(5, {all("C+h?", 220), all("C+m?", 20)});
  add(2, {all("C+h?", 100), all("C+m?", 110)});
  EXPECT_THAT(sites(kOnt)[first_cpg].outcomes, ElementsAre(4, 9, 5, 0, 2, 0, 0, 0));
  ok("ccsflow stage pileup.count --calls sample.calls --mode 5hmC");
  EXPECT_THAT(table("freq.5hmC.all.bed | cut -f 10,11").at(0), ElementsAre("18", "28"));
  // Naming one option leaves the filter alone.
  EXPECT_EQ(sites(kOnt, "--mapq 20")[first_cpg].count(Outcome::kFailed), 2);
  EXPECT_THAT(sites(kOnt, "--no_filtering")[first_cpg].outcomes,
              ElementsAre(4, 11, 5, 0, 0, 0, 0, 0));
  EXPECT_EQ(sites(kPacBio)[first_cpg].count(Outcome::kFailed), 0);
}

TEST_F(CountingRules, ReadsThatWereNotTestedForHydroxyDoNotDiluteIt) {
  add(2, {all("C+m?", 5), all("G-h?", 240)});  // PacBio: one 5mC call, and 5hmC by strand
  add(6, {all("C+m?", 5)});
  const bio::SiteCalls calls = sites(kPacBio)[first_cpg];
  EXPECT_EQ(calls.count(Outcome::kHydroxymethylated), 2);
  EXPECT_EQ(calls.hydroxy_tested, 2);
}

TEST_F(CountingRules, OurHmmKeepsItsOwnFilterAndNoSiteGetsAValueWithoutACall) {
  const std::string hmm = "@PG\tID:ccsflow.nanopore.call\tDS:profile HMM\n";
  add(6, {{"C+m?", [&](int at) { return at == static_cast<int>(first_cpg) ? 200 : 250; }}});
  for (const char* options : {"", "--mapq 5", "--no_amb_cov=false"}) {
    EXPECT_FALSE(sites(hmm, options).contains(first_cpg)) << options;
    EXPECT_EQ(summary.count(Outcome::kFailed), 6);
  }
  EXPECT_TRUE(sites(hmm, "--prob_cf 0.5").contains(first_cpg));
}

TEST_F(CountingRules, ADuplexMoleculeCountsOnceWithBothStrands) {
  add(4, {all("C+m?", 250)}, "dx:i:-1");
  add(2, {all("C+m?", 250), all("G-m?", 5)}, "dx:i:1");
  add(1, {all("C+m?", 250)}, "dx:i:0");
  EXPECT_THAT(sites(kOnt)[first_cpg].outcomes, ElementsAre(2, 3, 0, 0, 0, 0, 0, 0));
  EXPECT_EQ(summary.skipped["parents of duplex reads"], 4);
}

TEST_F(CountingRules, ReadsThatAreNotHifiAreLeftOut) {
  for (const char* tags : {"rq:f:0.99", "rq:f:0.999\tff:i:0", "rq:f:0.98", "rq:f:-1", "ff:i:1"}) {
    add(1, {all("C+m?", 250)}, tags);
  }
  EXPECT_EQ(sites(kPacBio)[first_cpg].usable(), 2);
  EXPECT_EQ(summary.skipped["not of HiFi quality"], 3);
}

TEST_F(CountingRules, ABareGroupMeansWhatItsProducerMeant) {
  // A fifth of the CpGs are methylated, and the others have low likelihoods of every size.
  const auto listed_from = [&](int floor) {
    molecules.clear();
    add(10, {{"C+m", [floor](int at) {
                const int value = at % 5 == 0 ? 240 : at * 7 % 31;
                return value >= floor ? value : -1;
              }}});
  };
  listed_from(0);
  sites();
  const double truth = methylated_share();
  for (const auto& [floor, header] :
       {std::pair(13, ""), {3, ""}, {3, "@PG\tID:megalodon\n"}, {200, kOnt}}) {
    listed_from(floor);
    sites(header, "--no_filtering");
    EXPECT_EQ(methylated_share(), truth) << floor;
  }
  EXPECT_THAT(fails(2, command(kPacBio)), HasSubstr("reads.sam: its MM has a bare C+m"));

  // Half of the CpGs, of both states: only a header can tell.
  molecules.clear();
  add(10, {{"C+m", [](int at) { return at % 2 == 0 ? -1 : at % 4 == 1 ? 250 : 5; }}});
  EXPECT_THAT(fails(2, command(kOnt)), HasSubstr("--bare_mm"));
  sites(kPacBio);
  EXPECT_NEAR(methylated_share(), 0.5, 0.1);
  sites(kOnt, "--bare_mm unmethylated");
  EXPECT_NEAR(methylated_share(), 0.25, 0.1);
}

TEST_F(CountingRules, CallsThatTrimmingMovedAreNeverCounted) {
  for (const char* head : {"C+m?", "C+m", "C+m."}) {
    molecules.clear();
    // The last CpGs have no calls, so that the moved ones do not run past the read's end.
    const Molecule whole{
        "", 0, genome, false, {{head, [](int at) { return at < 2800 ? 250 : -1; }}}};
    const std::string line = whole.sam_line();
    const std::string stale = line.substr(line.find("MM:Z:"), line.size() - line.find("MM:Z:") - 1);
    for (int i = 0; i < 4; ++i) {
      molecules.push_back({fmt::format("cut{}", i), 40, genome.substr(40), false, {}, stale});
    }
    EXPECT_THAT(fails(2, command(kPacBio)),
                HasSubstr("reads.sam: its calls no longer fit its reads"))
        << head;
    add(6, {all("C+m?", 5)});
    sites(kPacBio);
    EXPECT_EQ(methylated_share(), 0) << head;
    EXPECT_THAT(ok("ccsflow stage pileup.summary --calls sample.calls"),
                HasSubstr("4 records whose calls in MM no longer fall on CpGs"));
  }
}

TEST_F(CountingRules, SaysWhenMostReadsHaveNoCallsOrAThirdHaplotype) {
  add(5, {});
  EXPECT_THAT(
      fails(2, command("") + "; ccsflow stage pileup.summary --calls sample.calls --sample S"),
      HasSubstr("S: no aligned read has usable 5mC calls (5 without"));
  add(2, {all("C+m?", 250)}, "HP:i:3");
  const std::string notes = ok(command("") + "; ccsflow stage pileup.summary --calls sample.calls");
  EXPECT_THAT(notes, HasSubstr("Most reads have no usable 5mC calls (5 of 7)"));
  EXPECT_THAT(notes, HasSubstr("2 records have an HP other than 1 or 2"));
}

TEST(CountingOptions, AreTyped) {
  EXPECT_EQ(bio::parse_site_options("--base_clip 1e3").base_clip, 1000);
  EXPECT_EQ(bio::parse_site_options("--identity=0.9 --no_hap").mapq, 1);
  for (const char* options :
       {"--base_clip 2.5", "--mapq 1x", "--prob_cf nan", "--no_hap=1", "--rules x", "--mapq"}) {
    EXPECT_THAT(refusal_of([&] { bio::parse_site_options(options); }),
                HasSubstr("the counting option"))
        << options;
  }
}

}  // namespace ccsflow::test
