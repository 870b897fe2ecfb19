#include "tests/support/pipeline.hpp"

namespace ccsflow::test {

using Resume = Pipeline;

TEST_F(Resume, TouchingOrMovingAnythingRerunsNothing) {
  EXPECT_EQ(run().size(), 5);
  EXPECT_EQ(total(), "AA!\nB!\n");
  EXPECT_THAT(run(), IsEmpty());
  ok("touch a.txt b.txt; mkdir far; cp a.txt 'far/other name.txt'; rm a.txt; sed -i "
     "'s|a.txt|far/other name.txt|' sheet.tsv");
  EXPECT_THAT(run(), IsEmpty());
  ok("sed -i 's/cpus = 1/cpus = 2\\nmemory = \"1 GB\"\\ntime = \"1h\"/' flow.toml");
  EXPECT_THAT(run(), IsEmpty());
  ok("cp -r work far/work; rm -r work; ccsflow run flow.toml -w far/work");
  EXPECT_THAT(ran("far/work"), IsEmpty());
}

TEST_F(Resume, AChangeRerunsExactlyWhatDependsOnIt) {
  run();
  ok("cp -p a.txt before; printf z | dd of=a.txt bs=1 seek=99999 conv=notrunc status=none; touch "
     "-r before a.txt");
  EXPECT_THAT(run(), UnorderedElementsAre("upper (A)", "stamp (A)", "total"));
  EXPECT_EQ(total(), "AZ!\nB!\n");
  EXPECT_THAT(run("--mark '?'"), UnorderedElementsAre("stamp (A)", "stamp (B)", "total"));
  EXPECT_THAT(output, HasSubstr("parameter params.mark changed from ! to ?"));
  ok("sed -i 's/cat {/tac {/' flow.toml");
  EXPECT_THAT(run(), ElementsAre("total"));
}

TEST_F(Resume, ARerunThatGivesTheSameBytesStopsThere) {
  run();
  ok("echo '# a new version' >> bin/shout");
  EXPECT_THAT(run(), UnorderedElementsAre("upper (A)", "upper (B)"));
  EXPECT_THAT(output, HasSubstr("tool shout changed"));
  EXPECT_THAT(run("--force stamp"), UnorderedElementsAre("stamp (A)", "stamp (B)"));
}

TEST_F(Resume, AToolsVersionIsItsIdentity) {
  const auto install = [&](const char* version, const char* comment) {
    write("bin/shout",
          fmt::format("#!/bin/sh\n# {}\n[ \"$1\" = -V ] && echo shout {} || tr a-z A-Z\n", comment,
                      version));
  };
  write("tools.toml",
        "[tools.shout]\nversion_arguments = '-V'\nversion_pattern = 'shout (.+)'\noldest_version = "
        "'1.9'\n");
  install("1.10", "");
  run("-c tools.toml");
  install("1.10", "rebuilt");
  EXPECT_THAT(run("-c tools.toml"), IsEmpty());
  install("1.11", "");
  EXPECT_EQ(run("-c tools.toml").size(), 2);
  install("1.8", "");
  EXPECT_THAT(fails(2, "ccsflow run flow.toml -c tools.toml"),
              HasSubstr("is version 1.8, and ccsflow needs 1.9"));
}

TEST_F(Resume, ADamagedResultIsMadeAgainAndNeverPassedOn) {
  run();
  const std::string cached = folder_of("upper (A)") + "/upper.txt";
  ok(
      fmt::format("cp -p {0} before; printf X | dd of={0} bs=1 seek=99999 conv=notrunc "
                  "status=none; touch -r before {0}",
                  cached));
  ok("rm -r " + folder_of("upper (B)"));
  EXPECT_THAT(run("--mark ."), ::testing::IsSupersetOf({"upper (A)", "upper (B)"}));
  EXPECT_THAT(output, HasSubstr("upper (A): its cached upper.txt was edited"));
  EXPECT_EQ(total(), "AA.\nB.\n");
}

TEST_F(Resume, APublishedFileIsRestoredAndTheUsersEditKept) {
  run();
  ok("rm flow_results/total.txt");
  EXPECT_THAT(run(), IsEmpty());
  write("flow_results/total.txt", "my notes");
  EXPECT_THAT(run(), IsEmpty());
  EXPECT_EQ(total(), "AA!\nB!\n");
  EXPECT_EQ(read("flow_results/total.txt.replaced"), "my notes");
}

TEST_F(Resume, ALostDatabaseLosesNoWork) {
  run();
  write("work/ccsflow.db", std::string(5000, 'x'));
  EXPECT_THAT(fails(2, "ccsflow run flow.toml"), HasSubstr("ccsflow.db is damaged"));
  ok("rm work/ccsflow.db*");
  EXPECT_THAT(run(), IsEmpty());
  EXPECT_THAT(ok("ccsflow lineage flow_results/total.txt"), HasSubstr(path("a.txt").string()));
}

TEST_F(Resume, AnInputThatChangesUnderATaskIsNotCached) {
  write("bin/shout",
        fmt::format("#!/bin/sh\ntr a-z A-Z; printf x >> {}\n", path("b.txt").string()));
  EXPECT_THAT(fails(1, "ccsflow run flow.toml --max_cpus 1"),
              HasSubstr("b.txt was changed during the run"));
  EXPECT_FALSE(exists("flow_results/total.txt"));
}

TEST_F(Resume, AScriptThatIsCalledByItsPathIsPartOfTheKey) {
  const std::string here = path("my scripts");
  set("SCRIPTS", here);
  const Strings calls = {"bash \"" + here + "/a\"", "\"{params.folder}\"/a",
                         "d={params.folder}; . \"$d/a\"", "cd \"$SCRIPTS\"; ./a",
                         "echo | xargs \"${SCRIPTS}/a\""};
  for (const std::string& call : calls) {
    write("flow.toml", fmt::format(R"(
      params.folder.default = "{0}"
      [steps.s]
      out.o = "o"
      run = '({1}) > {{out.o}}; echo ran >> "{0}/log"; wc "{0}/log"'
      publish.o = "total.txt")",
                                   here, call));
    write("my scripts/a", "#!/bin/sh\necho one\n");
    run();
    EXPECT_THAT(run(), IsEmpty()) << call;
    write("my scripts/a", "#!/bin/sh\necho two\n");
    EXPECT_THAT(run(), ElementsAre("s")) << call;
    EXPECT_EQ(total(), "two\n") << call;
  }
}

TEST_F(Resume, AChmodOfAnInputCostsOneMoreHash) {
  constexpr std::uint64_t kBytes = 16 << 20U;
  write("large", std::string(kBytes, 'x'));
  write("flow.toml", fmt::format(R"(
    tables.t = {{ rows = [1, 2, 3, 4, 5, 6], columns.n = "integer" }}
    [steps.first]
    out.o = "o"
    run = "chmod g+w {}; touch {{out.o}}"
    [steps.read]
    each = "t"
    in = {{ large = "large", first = "{{steps.first.o}}" }}
    run = "head -c {{t.n}} {{in.large}}")",
                                 path("large").string()));
  // The kernel adds what reaped children read to their parent's count.
  const std::string counts =
      ok("for n in 1 2; do ccsflow run flow.toml 2> /dev/null; done; grep rchar /proc/$$/io; true");
  EXPECT_EQ(std::stoull(counts.substr(counts.find(' '))) / kBytes, 2);
}

using Cleanup = Pipeline;

TEST_F(Cleanup, RemovesIntermediatesAndRemakesThemOnlyWhenNeeded) {
  run("--cleanup");
  EXPECT_EQ(ok("find work -name '*.txt' -type f -printf '%f\n' | sort"),
            "stamped.txt\nstamped.txt\ntotal.txt\n");
  EXPECT_THAT(run("--cleanup"), IsEmpty());
  EXPECT_THAT(run(), IsEmpty());
  write("b.txt", "c");
  EXPECT_THAT(ok("ccsflow plan flow.toml"), HasSubstr("cached  upper (A)"));
  EXPECT_THAT(run("--cleanup"), UnorderedElementsAre("upper (B)", "stamp (B)", "total"));
  EXPECT_EQ(total(), "AA!\nC!\n");
  EXPECT_THAT(run("--cleanup --mark ."),
              UnorderedElementsAre("upper (B)", "stamp (B)", "total", "stamp (A)", "upper (A)"));
  EXPECT_EQ(total(), "AA.\nC.\n");
}

TEST_F(Cleanup, KeepsAByProductAndWhatAStepAsksToKeep) {
  write("flow.toml", R"(
    params = { late.default = "1", early.default = "1" }
    [steps.align]
    out = { bulk = "bulk", counts = "counts" }
    run = "seq 1000 > {out.bulk}; echo 1 > {out.counts}"
    [steps.tag]
    out.o = "o"
    run = "cp {steps.align.bulk} {out.o}; : {params.early}"
    publish.o = "tagged"
    [steps.report]
    out.o = "o"
    run = "cat {steps.tag.o} {steps.align.counts} > {out.o}; : {params.late}")");
  run("--cleanup");
  EXPECT_EQ(ok("find work -name bulk"), "");
  EXPECT_THAT(run("--cleanup --late 2"), ElementsAre("report"));
  write("keep.toml", "steps.align.keep = 'bulk'");
  EXPECT_THAT(run("--cleanup --early 2 -c keep.toml"), ElementsAre("align", "tag"));
  EXPECT_THAT(run("--cleanup --early 3 -c keep.toml"), ElementsAre("tag"));
}

TEST_F(Cleanup, RemovesEachAsSoonAsItsLastReaderIsDone) {
  ok("sed -i 's|cat {steps.stamp.text}|: {steps.stamp.text}; find ../.. -name upper.txt -type f|' "
     "flow.toml");
  run("--cleanup");
  EXPECT_EQ(total(), "");
}

TEST_F(Cleanup, AResultSharesItsSpaceAndAnEditIsStillNoticed) {
  run("--cleanup");
  EXPECT_EQ(ok("stat -c %h flow_results/total.txt; echo notes >> flow_results/total.txt"), "2\n");
  run("--cleanup");
  EXPECT_EQ(total(), "AA!\nB!\n");
  EXPECT_EQ(read("flow_results/total.txt.replaced"), "AA!\nB!\nnotes\n");
}

TEST_F(Cleanup, ResultsAgreeEvenIfARemadeFileDiffers) {
  write("flow.toml", R"(
    params.mark.default = "1"
    [steps.dice]
    out.o = "o"
    run = "date +%N > {out.o}"
    [steps.left]
    out.o = "o"
    run = "cp {steps.dice.o} {out.o}"
    publish.o = "left"
    [steps.right]
    out.o = "o"
    run = "cp {steps.dice.o} {out.o}; : {params.mark}"
    publish.o = "right")");
  run("--cleanup");
  EXPECT_THAT(run("--cleanup --mark 2"), UnorderedElementsAre("dice", "left", "right"));
  EXPECT_EQ(read("flow_results/left"), read("flow_results/right"));
}

TEST_F(Cleanup, CleanPreviewsAndKeepsWhatIsNeeded) {
  run("--mark old");
  run("--outdir other --mark other");
  run();
  write("work/ab/" + std::string(30, 'c') + "/nextflows", "");
  const std::string before = ok("find work flow_results | sort");
  EXPECT_THAT(ok("ccsflow clean"), HasSubstr("Would remove 3 folders"));
  EXPECT_EQ(ok("find work flow_results | sort"), before);
  EXPECT_THAT(ok("ccsflow clean -f"), HasSubstr("Removed 3 folders"));
  EXPECT_THAT(run(), IsEmpty());
  EXPECT_THAT(run("--outdir other --mark other"), IsEmpty());

  ok("ccsflow clean -f --keep none");
  EXPECT_EQ(ok("find work -name '*.txt' -type f"), "");
  EXPECT_EQ(ok("find work -name nextflows | wc -l; cat b.txt"), "1\nb");
  EXPECT_EQ(total(), "AA!\nB!\n");
  EXPECT_EQ(run().size(), 5);
}

}  // namespace ccsflow::test
