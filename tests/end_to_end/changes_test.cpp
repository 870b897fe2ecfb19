// The shipped workflow, run again in the same folders after something has changed.

#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Changes : public Sandbox {
 protected:
  Changes() {
    const std::string simulate =
        "ccsflow stage simulate.sample --length 50000 --coverage 15 --signal calls --outdir ";
    ok(simulate + "child; " + simulate + "father --member father");
  }

  void write_sheet(const std::map<std::string, std::string>& people) const {
    std::string text = "Group_ID\tSample_ID\tType\tPath\n";
    for (const auto& [sample, person] : people) {
      text += fmt::format("{}\thifi\t{}/simulated.bam\n", sample, person);
    }
    write("sheet.tsv", text);
  }

  const std::string run_ =
      "ccsflow run ccsmethphase --input sheet.tsv --genome child/simulated.fa --cf_mode count "
      "--outdir out ";
};

TEST_F(Changes, NoLateChangeAlignsAgainAfterCleanup) {
  write_sheet({{"G\tS1", "child"}});
  ok(run_ + "--cleanup");
  write_sheet({{"G\tS1", "child"}, {"G\tS2", "father"}});
  ok(run_ + "--cleanup");
  std::set<std::string> of_first = ran();
  std::erase_if(of_first, [](const std::string& task) { return task.find("S1") == task.npos; });
  // A lone sample is not measured for a cohort, so these run for the first time.
  EXPECT_THAT(of_first, ElementsAre("genotype_sample (G, S1)", "profile (G, S1)"));
  write("family.ped", "F\tS1\tS2\t0\t0\t0\n");
  for (const char* change :
       {"--dmr_fdr 0.1", "--dsname other", "--pedigree family.ped", "--run_dss false",
        "--dmr_mdiff_cf 0.3", "--imprinted_regions child/truth.imprinted.tsv",
        "--cf_bonus_options='--prob_cf 0.2'"}) {
    ok(run_ + "--cleanup " + change);
    EXPECT_THAT(ran(), Not(::testing::Contains(HasSubstr("align")))) << change;
  }
}

TEST_F(Changes, NothingOfAWrongBamOrGroupStaysUnmarked) {
  write_sheet({{"Old\tS1", "father"}});
  ok(run_ + "--imprinted_regions child/truth.imprinted.tsv");
  write_sheet({{"G\tS1", "child"}});
  EXPECT_THAT(ok(run_ + "--dmr_mdiff_cf 0.3"),
              HasSubstr("not results of this one: test/bam/Old.S1"));
  ok("mv out changed; " + run_ + "--dmr_mdiff_cf 0.3; find changed -name '*.outdated' -delete");
  ok("find changed out -type d -empty -delete; diff -r changed/test out/test");
}

TEST_F(Changes, AnotherDatasetAndAWorkflowsAdditionsAreLeftAlone) {
  write_sheet({{"G\tS1", "child"}});
  write("more.toml", R"(
    include = "ccsmethphase"
    [steps.more]
    each = ["sheet.Group_ID", "sheet.Sample_ID"]
    out.o = "o"
    run = "wc -l < {steps.count.all} > {out.o}"
    publish.o = "{params.dsname}/{let.name}.lines")");
  ok("ccsflow run more.toml" + run_.substr(run_.find(" --input")));
  ok(run_ + "--dsname other; " + run_ + "--dmr_fdr 0.1");
  EXPECT_EQ(ok("find out -name '*.outdated*' -o -name '*.lines' -o -name report.html | sort"),
            "out/other/report.html\nout/test/G.S1.lines\nout/test/report.html\n");
}

TEST_F(Changes, AFailedSampleDoesNotWithholdTheReportOfTheOthers) {
  write_sheet({{"G\tS1", "child"}, {"G\tS2", "father"}});
  ok("ccsflow stage simulate.sample --length 50000 --coverage 150 --read_length 1000 --signal "
     "calls "
     "--member father --outdir father");
  ok("printf damage | dd of=father/simulated.bam bs=1 conv=notrunc status=none "
     "seek=$(($(stat -c %s father/simulated.bam) - 2000))");
  // The checks read the first reads, so damage near the end shows only in a task.
  const Result result = sh(run_);
  ASSERT_EQ(result.status, 1) << result.output;
  EXPECT_THAT(read("out/test/report.html"), HasSubstr("G.S1"));
  EXPECT_THAT(ok("grep -o '<p id=missing>[^/]*/b>[^<]*' out/test/report.html"),
              HasSubstr("(G, S2)."));
}

}  // namespace ccsflow::test
