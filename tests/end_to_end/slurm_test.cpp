// Jobs, and how they end, on a real Slurm without accounting.

#include "tests/support/cluster.hpp"

namespace ccsflow::test {

class Slurm : public Cluster {
 protected:
  void SetUp() override {
    REQUIRE_COMMAND(kInstalled);
    start_munge();
    start_cluster("one");
  }
};

TEST_F(Slurm, TheDemoGivesTheSameResultsThroughACancelledJobAndAKilledScheduler) {
  ok("ccsflow demo --outdir local -w work");
  ok("ccsflow clean -f --keep 1");  // keeps the simulated inputs
  const std::string demo =
      "ccsflow demo --outdir cluster -w work --batch_megabytes 20 --max_cpus 2 --max_memory 1G" +
      options_;
  const auto running = [&](const std::string& step) {
    return eventually([&] {
      return sh("squeue -h -t R -o '%i %j' | grep ccsflow-" + step + " > running").status == 0;
    });
  };
  const pid_t scheduler = start(demo);
  ASSERT_TRUE(running("call_mods"));
  ok("scancel $(head -n 1 running | cut -d ' ' -f 1)");
  ASSERT_TRUE(running("align"));
  ::kill(scheduler, SIGKILL);
  wait_for_process(scheduler);
  ok(demo + "; diff -r local/demo cluster/demo");
}

TEST_F(Slurm, ShardsAreOneArrayAndACancelledJobIsRetriedUnchanged) {
  const pid_t scheduler =
      start(run_ + " --account lab --qos fast --clusterOptions=\"--comment='it is mine'\"");
  ASSERT_TRUE(started(3));
  EXPECT_EQ(ok("squeue -h -r -o '%F %m %l %a %k' | uniq -c | xargs"),
            "3 1 1G 10:00 lab it is mine\n");
  ok("scancel 1_1");
  ASSERT_TRUE(started(4));
  write("go", "");
  EXPECT_EQ(wait_for_process(scheduler), 0);
  EXPECT_EQ(read("flow_results/all"), "1\n2\n3\n");
  EXPECT_THAT(read("background.log"), HasSubstr("): Slurm reports CANCELLED; trying again\n"));
}

TEST_F(Slurm, ARestartedSchedulerAdoptsItsJobsAndCtrlCCancelsThem) {
  pid_t scheduler = start(run_);
  ASSERT_TRUE(started(3));
  ::kill(scheduler, SIGINT);
  EXPECT_EQ(wait_for_process(scheduler), 1);
  ASSERT_TRUE(eventually([&] { return ok("squeue -h").empty(); }));

  scheduler = start(run_);
  ASSERT_TRUE(started(6));
  ::kill(scheduler, SIGKILL);
  wait_for_process(scheduler);
  scheduler = start(run_);
  ASSERT_TRUE(eventually(
      [&] { return read("background.log").find("shard (3): adopted") != std::string::npos; }));
  write("go", "");
  EXPECT_EQ(wait_for_process(scheduler), 0);
  EXPECT_EQ(table("starts").size(), 6);
}

TEST_F(Slurm, AnAbsentControllerAndALostAnswerAreWaitedOut) {
  intercept(
      "sbatch",
      R"($real "$@" > $here/id; mkdir $here/once 2> /dev/null || exec cat $here/id; echo 'Socket timed out on send/recv' >&2; exit 1)");
  const pid_t scheduler = start(run_ + " --queueSize 2");
  ASSERT_TRUE(started(2));
  EXPECT_EQ(table("<(squeue -h -r)").size(), 2);
  ::kill(controller_, SIGTERM);
  wait_for_process(controller_);
  write("go", "");
  ASSERT_TRUE(eventually(
      [&] { return read("background.log").find("done     shard") != std::string::npos; }));
  start("slurmctld -D");
  EXPECT_EQ(wait_for_process(scheduler), 0) << read("background.log");
  EXPECT_EQ(ok("sort starts"), "1\n2\n3\n");
}

// Slurm tells of a lack of memory only with control groups, which a test must not set up on its
// machine. So the job is cancelled, and squeue is made to name that cause.
TEST_F(Slurm, RunningOutOfMemoryRaisesIt) {
  intercept("squeue", R"($real "$@" | sed 's/^1_0|CANCELLED/1_0|OUT_OF_MEMORY/')");
  const pid_t scheduler = start(run_);
  ASSERT_TRUE(started(3));
  ok("scancel 1_0");
  ASSERT_TRUE(started(4));
  EXPECT_EQ(ok("squeue -h -r -t R -o '%m %l' | sort"), "1G 10:00\n1G 10:00\n2G 10:00\n");
  write("go", "");
  EXPECT_EQ(wait_for_process(scheduler), 0);
}

TEST_F(Slurm, AJobOnAFailedNodeIsRetriedUnchanged) {
  const pid_t scheduler = start(run_);
  ASSERT_TRUE(started(3));
  ok("scontrol update nodename=localhost state=down reason=test");
  ok("scontrol update nodename=localhost state=resume || true");  // it may be back already
  ASSERT_TRUE(started(6));
  EXPECT_EQ(ok("squeue -h -r -t R -o '%m %l' | uniq"), "1G 10:00\n");
  write("go", "");
  EXPECT_EQ(wait_for_process(scheduler), 0);
  EXPECT_THAT(read("background.log"), HasSubstr("Slurm reports NODE_FAIL; trying again\n"));
}

TEST_F(Slurm, LimitsAreThoseOfThePartitionThatTheJobGoesTo) {
  const std::string day = "time = '24h'";
  // The hidden partition shows to root anyway, so the limits are also read as another user.
  ok("cp -r $(dirname $(command -v ccsflow))/../{bin,share} . -L; chmod -R a+rX .; setpriv "
     "--reuid=nobody "
     "--regid=nogroup --clear-groups bin/ccsflow plan flow.toml -profile slurm --partition long");
  EXPECT_THAT(
      granted({{"default", day, ""},
               {"variable", day, "", "SBATCH_PARTITION=long"},
               {"option", day, "--partition main --clusterOptions='-p long'"},
               {"list", day, "--partition main,long"},
               {"step", day + "\npartition = 'long'\nclusterOptions = '--comment \"its own\"'",
                "--clusterOptions='--partition=main --comment=all'"}},
              "%P %l %k"),
      ElementsAre("main 30:00 (null)", "long 1-00:00:00 (null)", "long 1-00:00:00 (null)",
                  "long 1-00:00:00 (null)", "long 1-00:00:00 its own"));
  EXPECT_THAT(read("default.log"),
              HasSubstr("s gets 30m in place of 1d, which is more than Slurm allows"));
}

TEST_F(Slurm, MemoryIsAskedForAsTheSiteWants) {
  const std::string per_cpu = "--clusterOptions=--mem-per-cpu=500";
  EXPECT_THAT(granted({{"reserved", "memory = '1 TB'", ""},
                       {"little", "memory = '100 MB'", per_cpu},
                       {"more", "memory = '2 GB'\ncpus = 2", per_cpu},
                       {"many", "cpus = 8", "--clusterOptions='--mem-per-cpu 3G'"},
                       {"step", "clusterOptions = '--mem=300'", per_cpu}},
                      "%C %m"),
              ElementsAre("1 7000M", "1 500M", "2 1G", "2 3G", "1 300M"));
}

TEST_F(Slurm, AResultThatShowsLateIsWaitedFor) {
  // The job ends at once, and its worker runs a little later, as if storage were slow to show it.
  intercept(
      "sbatch",
      R"((sleep 3; SLURM_ARRAY_TASK_ID=0 bash $here/job) &> /dev/null & cp "${@: -1}" $here/job; echo '#!/bin/sh' > "${@: -1}"; $real "$@")");
  write("flow.toml",
        "[steps.s]\nout.o = 'o'\nrun = 'echo late > {out.o}'\npublish.o = 'o'\nretries = 0\n");
  ok(run_);
  EXPECT_EQ(read("flow_results/o"), "late\n");
}

TEST_F(Slurm, WhatTheClusterRejectsIsReported) {
  EXPECT_THAT(fails(2, run_ + " --partition absent"), HasSubstr("Slurm has no partition absent"));
  write("flow.toml",
        "[steps.s]\nrun = 'true'\ngpu = true\n[steps.large]\nrun = 'exit 3'\ncpus = 64\nmemory = "
        "'1 TB'\ntime = '30d'\n");
  const std::string output = fails(1, run_);
  EXPECT_THAT(output, HasSubstr("Invalid generic resource"));
  EXPECT_THAT(output, HasSubstr("large: exit status 3"));
}

}  // namespace ccsflow::test
