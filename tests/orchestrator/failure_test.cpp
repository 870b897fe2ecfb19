#include "support/layout.hpp"
#include "support/machine.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Failure : public Sandbox {
 protected:
  Failure() { set("CCSFLOW_PLUGIN_PATH", layout::prefix() / "tests/plugins/good"); }

  /// The first of three samples fails at once, the second ends when the run has printed `cue`, and
  /// the third has to queue.
  std::map<std::string, std::string> run_samples(const std::string& policy, int status,
                                                 const std::string& cue = "FAILED") {
    set("CUE", cue);
    set("LOG", path("run.log"));
    write("flow.toml", R"(
      [tables.t]
      rows = [{ id = "bad" }, { id = "slow" }, { id = "late" }]
      [steps.all]
      out.o = "o"
      run = "cat {steps.each.o} > {out.o}"
      publish.o = "all"
      [steps.each]
      each = "t"
      out.o = "o"
      run = """
        echo last words of {t.id}
        until [ {t.id} != slow ] || grep -q $CUE "$LOG"; do sleep 0.02; done
        echo {t.id} > {out.o}; [ {t.id} != ${BAD-bad} ]"""
      publish.o = "{t.id}"
      )" + policy);
    fails(status, "ccsflow run flow.toml --max_cpus 2 &> run.log");
    output = read("run.log");
    std::map<std::string, std::string> statuses;
    for (const Json& task : last_tasks()) statuses[task["task"]] = task["status"];
    return statuses;
  }

  std::string act(const std::string& how, int status) {
    write("flow.toml", "[steps.s]\nuses = 'probe.act'\nwith.how = '" + how +
                           "'\nmemory = '1 GB'\npublish.text = 'acted'\n");
    return fails(status, "ccsflow run flow.toml");
  }

  using Statuses = std::map<std::string, std::string>;
  std::string output;
};

TEST_F(Failure, OneSampleDoesNotStopTheOthers) {
  EXPECT_EQ(run_samples("", 1), (Statuses{{"each (bad)", "FAILED"},
                                          {"each (slow)", "COMPLETED"},
                                          {"each (late)", "COMPLETED"}}));
  EXPECT_THAT(output,
              HasSubstr("FAILED   each (bad): exit status 1\n  | last words of bad\n  folder: " +
                        path("work/attempts/").string()));
  EXPECT_FALSE(exists("flow_results/bad") || exists("flow_results/all"));
  set("BAD", "none");
  run_samples("", 0);
  EXPECT_THAT(ran(), UnorderedElementsAre("each (bad)", "all"));
}

TEST_F(Failure, FinishStartsNothingNew) {
  REQUIRE(available_resources().cpus > 1, "two CPUs");
  EXPECT_EQ(run_samples("on_error = 'finish'", 1),
            (Statuses{{"each (bad)", "FAILED"}, {"each (slow)", "COMPLETED"}}));
}

TEST_F(Failure, TerminateStopsWhatRuns) {
  REQUIRE(available_resources().cpus > 1, "two CPUs");
  EXPECT_EQ(run_samples("on_error = 'terminate'", 1, "never"),
            (Statuses{{"each (bad)", "FAILED"}, {"each (slow)", "ABORTED"}}));
}

TEST_F(Failure, IgnoreGathersTheRest) {
  run_samples("on_error = 'ignore'", 0);
  EXPECT_EQ(read("flow_results/all"), "slow\nlate\n");
  EXPECT_THAT(output, HasSubstr("Left out after ignored failures: each (bad)"));
}

TEST_F(Failure, AGatherCanGoOnWithoutWhatFailed) {
  write("flow.toml", R"(
    params.bad.default = "b"
    tables.t.rows = [{ id = "a" }, { id = "b" }]
    [steps.first]
    each = "t"
    out.o = "o"
    run = "echo {t.id} | grep -v {params.bad} > {out.o}"
    [steps.second]
    each = "t"
    out.o = "o"
    run = "cp {steps.first.o} {out.o}"
    [steps.all]
    in.parts = "{steps.second.o}"
    without_failed = "parts"
    out.o = "o"
    run = 'cat {in.parts} > {out.o}; echo "lacks: {task.missing}" >> {out.o}'
    publish.o = "all")");
  fails(1, "ccsflow run flow.toml");
  EXPECT_EQ(read("flow_results/all"), "a\nlacks: second (b)\n");
  EXPECT_THAT(ok("ccsflow plan flow.toml"), HasSubstr("wait    all"));
  ok("ccsflow run flow.toml --bad none");
  EXPECT_EQ(read("flow_results/all"), "a\nb\nlacks: \n");
  fails(1, "ccsflow run flow.toml --bad .");
  EXPECT_FALSE(exists("flow_results/all"));
}

TEST_F(Failure, AnEarlierResultIsNotLeftToPassForThisRuns) {
  write("flow.toml", R"(
    params.status.default = 0
    [steps.s]
    out.o = "o"
    run = "echo old | tee {out.o} > {out.o}.gz; exit {params.status}"
    publish.o = "a")");
  ok("ccsflow run flow.toml; touch flow_results/a.notes");
  fails(1, "ccsflow run flow.toml --status 3");
  EXPECT_EQ(ok("cd flow_results; echo a*; cat a.outdated"),
            "a.gz.outdated a.notes a.outdated\nold\n");
}

TEST_F(Failure, AGatherNeverMistakesAnUnwrittenTableForAnEmptyOne) {
  write("flow.toml", R"(
    tables.t.rows = [{ id = "good" }, { id = "bad" }]
    tables.parts = { from = "{steps.split.o}", columns.part = "string" }
    [steps.split]
    each = "t"
    out.o = "o"
    run = '[ {t.id} = good ]; printf "part\nx\n" > {out.o}'
    [steps.work]
    each = "parts"
    out.o = "o"
    run = "echo {t.id} > {out.o}"
    [steps.by_sample]
    each = "t"
    run = "cat {steps.work.o}"
    [steps.by_part]
    each = "parts.part"
    run = "wc {steps.work.o}")");
  fails(1, "ccsflow run flow.toml");
  EXPECT_THAT(ran(), UnorderedElementsAre("split (good)", "split (bad)", "work (good, x)",
                                          "by_sample (good)"));
}

TEST_F(Failure, APluginCannotPassOffAFailureAsAResult) {
  EXPECT_THAT(act("crash", 1),
              HasSubstr("exit status 139 (Segmentation fault)\n  | about to crash"));
  EXPECT_THAT(act("exit", 1), HasSubstr("FAILED   s"));
  EXPECT_THAT(act("forget", 1), HasSubstr("it did not make its output 'text'"));
  EXPECT_FALSE(exists("flow_results/acted"));
}

TEST_F(Failure, RunningOutOfMemoryOrTimeRaisesThatAmount) {
  EXPECT_THAT(act("hunger", 0), HasSubstr("out of memory; trying again with 2 GB"));
  write("flow.toml", fmt::format("[steps.s]\ntime = '1s'\nrun = 'mkdir {} && sleep 600 || true'\n",
                                 path("tried").string()));
  EXPECT_THAT(ok("ccsflow run flow.toml"),
              HasSubstr("past its time limit of 1s; trying again with 2s"));
  ok("rmdir tried");
  EXPECT_THAT(fails(1, "ccsflow run flow.toml --force s --max_time 1s"),
              Not(HasSubstr("trying again")));
}

TEST_F(Failure, OtherFailuresAreRetriedOnlyOnRequest) {
  write(
      "flow.toml",
      fmt::format("[steps.s]\nretries = 1\nrun = 'mkdir {} && false || [ $((RANDOM * 0)) = 1 ]'\n",
                  path("tried").string()));
  fails(1, "ccsflow run flow.toml");
  EXPECT_EQ(last_tasks().size(), 2);
  ok("sed -i /retries/d flow.toml");
  fails(1, "ccsflow run flow.toml");
  EXPECT_EQ(last_tasks().size(), 1);
}

TEST_F(Failure, AScriptEndsWhenAllItsProcessesHave) {
  const auto script = [&](const std::string& text) {
    write("flow.toml", "[steps.s]\nout.o = 'o'\npublish.o = 'o'\nrun = '" + text + "'");
    return "ccsflow run flow.toml";
  };
  ok(script(": > {out.o}; seq 3 > >(sleep 0.3; sort -r > {out.o})"));
  EXPECT_EQ(read("flow_results/o"), "3\n2\n1\n");
  EXPECT_THAT(fails(1, script("seq 3 > >(cat > {out.o}; sleep 0.3; exit 7)")),
              HasSubstr("a process that the script did not wait for: exit status 7"));
  ok(script("head -n 1 <(yes) | cat > {out.o}; sleep 600 & sleep 0.1; kill $!"));
  EXPECT_EQ(read("flow_results/o"), "y\n");
}

TEST_F(Failure, AnUnusableTmpdirIsNamed) {
  write("flow.toml", "[steps.s]\nrun = 'mktemp'");
  EXPECT_THAT(fails(1, "TMPDIR=$PWD/absent ccsflow run flow.toml"),
              HasSubstr("absent: No such file or directory. Set TMPDIR"));
  write("flow.toml", "[checks.c]\nuses = 'probe.act'\nwith.how = 'work'\n[steps.s]\nrun = 'true'");
  EXPECT_THAT(fails(2, "TMPDIR=$PWD/flow.toml ccsflow run flow.toml"),
              HasSubstr("flow.toml: Not a directory. Set TMPDIR"));
}

TEST_F(Failure, AChangedPluginRerunsItsTasks) {
  ok("cp -r $CCSFLOW_PLUGIN_PATH mine");
  set("CCSFLOW_PLUGIN_PATH", path("mine"));
  act("work", 0);
  ok("printf x >> mine/probe.so");
  EXPECT_THAT(act("work", 0), HasSubstr("plugin probe changed"));
}

TEST_F(Failure, ABadLibraryGetsAClearMessage) {
  write(
      "old.c",
      "const int* ccsflow_plugin_entry(void) { static const int version = 99; return &version; }");
  write("mine/text.so", "not a library, though long enough to hold the header of one, were it one");
  ok("cc -shared -fPIC old.c -o mine/old.so; cc -shared -xc /dev/null -o mine/other.so");
  set("CCSFLOW_PLUGIN_PATH",
      path("mine").string() + ":" + (layout::prefix() / "tests/plugins/crashing").string());
  const std::string listing = fails(2, "ccsflow plugins");
  EXPECT_THAT(
      listing,
      HasSubstr("old.so: it was built for plugin ABI version 99, and this ccsflow has version 2"));
  EXPECT_THAT(listing, HasSubstr("text.so: it cannot be loaded"));
  EXPECT_THAT(listing, HasSubstr("other.so: it is not a ccsflow plugin"));
  EXPECT_THAT(listing, HasSubstr("probe.so: it crashed while loading"));
  EXPECT_THAT(listing, HasSubstr("ccsmeth.call_mods"));
}

TEST_F(Failure, AStageAloneHasTheSameExitStatuses) {
  EXPECT_THAT(ok("ccsflow stage probe.act --help"), HasSubstr("--how work|crash"));
  EXPECT_THAT(fails(2, "ccsflow stage probe.act --how work --number 10"),
              HasSubstr("--number: 10 is above 9"));
  EXPECT_THAT(fails(2, "ccsflow stage probe.act --how refuse --outdir out"),
              HasSubstr("that is no good"));
  fails(1, "ccsflow stage probe.act --how crash --outdir out");
  EXPECT_EQ(ok("ls -A out"), "");
  ok("ccsflow stage probe.act --how work --number 7 --outdir out");
  EXPECT_THAT(fails(2, "ccsflow stage probe.act --how work --model out/acted.txt --outdir out"),
              HasSubstr("would replace the input"));
  EXPECT_EQ(ok("ls -A out; cat out/*"), "acted.txt\nwork7\n");
}

}  // namespace ccsflow::test
