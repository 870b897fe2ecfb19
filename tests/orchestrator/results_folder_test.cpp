#include "support/process.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

/// Publishes DSNAME/a with an index, and from it DSNAME/b.CUTOFF, once the file `hold` is absent.
class Results : public Sandbox {
 protected:
  Results() {
    set("HOLD", path("hold"));
    write("flow.toml", R"(
      [params]
      dsname = { type = "name", default = "d" }
      person.default = "ann"
      cutoff.default = "1"
      [steps.a]
      out.o = "o"
      run = "echo {params.person} > {out.o}; echo index of {params.person} > {out.o}.i"
      publish.o = "{params.dsname}/a"
      [steps.b]
      out.o = "o"
      run = 'while [ -e "$HOLD" ]; do sleep 0.02; done; cp {steps.a.o} {out.o}'
      publish.o = "{params.dsname}/b.{params.cutoff}")");
  }

  std::string run(const std::string& options = "") const { return ok(run_ + options); }
  /// Each file but the indexes, with its content.
  std::string listing() const {
    return ok("cd out; grep -r '' --exclude-dir=pipeline_info --exclude='a.i*' | sort | xargs");
  }
  pid_t start_held(const std::string& options) {
    write("hold", "");
    const pid_t scheduler = start(run_ + "--person bob " + options);
    EXPECT_TRUE(eventually([&] { return read("out/d/a.i") == "index of bob\n"; }));
    return scheduler;
  }

  const std::string run_ = "ccsflow run flow.toml --outdir out ";
};

TEST_F(Results, WhatIsNoLongerAResultIsMarkedAndComesBackWhenItIsAgain) {
  run();
  EXPECT_THAT(run("--person bob --cutoff 2"),
              HasSubstr("not results of this one: d/b.1.outdated\n"));
  EXPECT_EQ(listing(), "d/a:bob d/b.1.outdated:ann d/b.2:bob\n");
  std::map<std::string, std::string> states;
  for (const std::string& line : split(read("out/pipeline_info/manifest.jsonl"), '\n')) {
    const Json entry = Json::parse(line);
    states[entry["file"]] = entry["state"].get<std::string>() + entry["run"].dump();
    EXPECT_EQ(entry["digest"].get<std::string>().size(), 32);
  }
  EXPECT_EQ(
      Json(states).dump(),
      R"({"d/a":"current2","d/a.i":"current2","d/b.1.outdated":"outdated1","d/b.2":"current2"})");

  const std::string inode = ok("stat -c %i out/d/b.1.outdated");
  run();
  EXPECT_EQ(listing(), "d/a:ann d/b.1:ann d/b.2.outdated:bob\n");
  EXPECT_EQ(ok("stat -c %i out/d/b.1"), inode);
}

TEST_F(Results, AnEndedRunLeavesNoMixture) {
  for (const int signal : {SIGTERM, SIGKILL}) {
    ok("rm -f hold; " + run_);
    const pid_t scheduler = start_held("");
    ::kill(scheduler, signal);
    wait_for_process(scheduler);
    EXPECT_EQ(read("out/d/b.1") + read("out/d/b.1.outdated"), "(missing)ann\n");
  }
  ok("rm hold; " + run_);
  EXPECT_EQ(listing(), "d/a:ann d/b.1:ann\n");
}

TEST_F(Results, AFailedCopyLeavesNoMixture) {
  REQUIRE_COMMAND("unshare -rm mount -t tmpfs tmpfs .");
  write("large.toml", "steps.b.run = 'yes {params.person} | head -c 1M > {out.o} || true'");
  write("trial.sh", "set -e; mkdir out; mount -t tmpfs -o size=1800k tmpfs out; " + run_ +
                        "-c large.toml; " + run_ +
                        "-c large.toml --person bob || ls out/d; cat out/d/a");
  EXPECT_THAT(
      ok("unshare -rm bash trial.sh"),
      ::testing::AllOf(HasSubstr("is full"), ::testing::EndsWith("\na\na.i\nb.1.outdated\nbob\n")));
}

TEST_F(Results, WhatTheCacheCannotGiveBackIsKept) {
  run("--cleanup");
  run("--cleanup --person bob");
  EXPECT_EQ(listing(), "d/a:bob d/b.1:bob\n");
  ok("ccsflow clean -f --keep none");
  run("--person cat");
  EXPECT_EQ(listing(), "d/a.outdated:bob d/a:cat d/b.1.outdated:bob d/b.1:cat\n");
  run("--person dan -w other");
  EXPECT_EQ(ok("cat out/d/a.outdated*"), "bob\ncat\n");
}

TEST_F(Results, TheUsersFilesAreNeverTouched) {
  run();
  ok("cd out/d; echo mine | tee b.1 a.notes b.2.outdated");
  EXPECT_THAT(run("--cutoff 2"),
              HasSubstr("b.1 is not a result of this run, but somebody has changed it"));
  run("--cutoff 3");
  write("out/d/b.2.outdated-2", "edited\n");
  run("--cutoff 2");
  EXPECT_EQ(listing(),
            "d/a.notes:mine d/a:ann d/b.1:mine d/b.2.outdated-2:edited d/b.2.outdated:mine "
            "d/b.2:ann d/b.3.outdated:ann\n");
}

TEST_F(Results, AnEarlierResultThatIsNowAnInputStaysWithItsIndex) {
  run();
  write("flow.toml", R"(
    params.dsname = { type = "name", default = "d" }
    [steps.c]
    in.a = "out/d/a"
    out.o = "o"
    run = "cp {in.a} {out.o}"
    publish.o = "{params.dsname}/c")");
  run();
  EXPECT_EQ(ok("cd out/d; echo *"), "a a.i b.1.outdated c\n");
}

TEST_F(Results, OtherDatasetsAndAdditionsAreLeftAlone) {
  const std::string addition =
      "\n[steps.more]\nout.o = 'o'\nrun = 'echo x > {out.o}'\npublish.o = ";
  write("including.toml", "include = 'flow.toml'" + addition + "'{params.dsname}/more'");
  write("apart.toml", addition + "'d/apart'");
  run("--dsname e --person eve");
  run();
  ok("for flow in including apart; do ccsflow run $flow.toml --outdir out; done");
  run();
  EXPECT_EQ(listing(), "d/a:ann d/apart:x d/b.1:ann d/more:x e/a:eve e/b.1:eve\n");
  ok("ccsflow run including.toml --outdir out --person bob --cutoff 2");
  EXPECT_EQ(listing(),
            "d/a:bob d/apart:x d/b.1.outdated:ann d/b.2:bob d/more:x e/a:eve e/b.1:eve\n");
}

TEST_F(Results, TwoRunsCanShareAFolderButNotADataset) {
  const pid_t scheduler = start_held("");
  EXPECT_THAT(fails(2, run_ + "-w other"), HasSubstr("out/d is in use by another run"));
  ok("HOLD= " + run_ + "-w other --dsname e");
  ok("rm hold");
  EXPECT_EQ(wait_for_process(scheduler), 0);
  EXPECT_EQ(listing(), "d/a:bob d/b.1:bob e/a:ann e/b.1:ann\n");
  EXPECT_EQ(table("out/pipeline_info/manifest.jsonl").size(), 6);
}

// The first release wrote the same database, and no manifest.
TEST_F(Results, WithoutAManifestTheDatabaseSaysWhatWasPublished) {
  run("--dsname dd");
  run("--cutoff 3");
  run();
  ok("rm -r out/pipeline_info; echo mine > out/d/b.0");
  run("--person bob --cutoff 3");
  EXPECT_EQ(listing(), "d/a:bob d/b.0:mine d/b.1.outdated:ann d/b.3:bob dd/a:ann dd/b.1:ann\n");
}

TEST_F(Results, ADamagedManifestNamesNothingOutsideTheFolder) {
  run();
  ok(R"(cp out/d/b.1 outside; cd out/pipeline_info
        line=$(sed -n 's|"file":"d/b.1"|"file":"d/../../outside"|p' manifest.jsonl)
        printf '%s\n{"file":"d/cut' "$line" >> manifest.jsonl)");
  run("--cutoff 2");
  EXPECT_EQ(read("outside") + listing(), "ann\nd/a:ann d/b.1.outdated:ann d/b.2:ann\n");
}

}  // namespace ccsflow::test
