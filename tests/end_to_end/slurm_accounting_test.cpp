// Slurm as sites run it: with slurmdbd, accounts, qualities of service and several clusters.

#include "tests/support/cluster.hpp"

namespace ccsflow::test {

class SlurmAccounting : public Cluster {
 protected:
  void SetUp() override {
    REQUIRE_COMMAND(kInstalled);
    start_munge();
    start_accounting();
  }

  /// Each entry is a name and its limits.
  void add_qos(const Strings& entries) {
    for (const std::string& entry : entries) {
      const std::string name = split(entry, ' ')[0];
      ok(fmt::format("sacctmgr -i add qos {}; sacctmgr -i modify user root set qos+={}", entry,
                     name));
      ASSERT_TRUE(eventually([&] {
        return sh("sbatch --test-only --wrap true -q " + name).output.find("Invalid qos") ==
               std::string::npos;
      }));
    }
  }
};

TEST_F(SlurmAccounting, AsManyJobsAreSubmittedAsFit) {
  start_cluster("one", "MaxArraySize=2");
  add_qos(
      {"own MaxSubmitJobsPerUser=2", "shared GrpSubmitJobs=1", "closed MaxSubmitJobsPerUser=0"});
  ok("sed -i 's/1, 2, 3/1, 2, 3, 4, 5/; /^ *memory/d' flow.toml");
  std::vector<pid_t> schedulers;
  for (const char* qos : {"normal", "own", "shared", "closed"}) {
    schedulers.push_back(
        start(fmt::format("{0} --qos {1} -w {1}/work --outdir {1} &> {1}.log", run_, qos)));
  }
  ASSERT_TRUE(started(5 + 2 + 1));
  ok("timeout 180 bash -c 'until grep -q room own.log && grep -q room shared.log; do sleep 0.1; "
     "done'");
  write("go", "");
  for (const pid_t scheduler : schedulers) wait_for_process(scheduler);
  for (const std::string qos : {"normal", "own", "shared"}) {
    EXPECT_EQ(read(qos + "/all"), "1\n2\n3\n4\n5\n") << read(qos + ".log");
  }
  EXPECT_EQ(table("starts").size(), 15);
  EXPECT_THAT(read("own.log"),
              HasSubstr("wait for room:\nsbatch: error: QOSMaxSubmitJobPerUserLimit"));
  EXPECT_THAT(read("closed.log"), HasSubstr("FAILED   shard (1): sbatch: error: QOSMaxSubmit"));
}

TEST_F(SlurmAccounting, AJobThatCouldNeverStartShrinksOrIsRefused) {
  start_cluster("one", "PartitionName=quick Nodes=localhost MaxTime=2-0");
  ok("sacctmgr -i add account lab MaxWall=12; sacctmgr -i add user root account=lab");
  add_qos({"small MaxWall=10 MaxTRESPerJob=cpu=2,mem=512M", "strict MaxWall=5 Flags=DenyOnLimit",
           "shared GrpTRES=cpu=3", "large MinTRESPerJob=cpu=6"});
  ok("scontrol update partitionname=quick qos=strict");
  const std::string step = "time = '20m'\ncpus = 4\nmemory = '1 GB'\nretries = 0";
  EXPECT_THAT(granted({{"pends", step, "--qos small"},
                       {"denied", step, "--qos strict"},
                       {"group", step, "--qos shared"},
                       {"account", step, "--account lab"},
                       {"partition", step, "--partition quick"},
                       {"list", step, "--partition quick,long"},
                       {"never", step, "--qos large"}},
                      "%l %C %m"),
              ElementsAre("10:00 2 512M", "5:00 4 1G", "20:00 3 1G", "12:00 4 1G", "5:00 4 1G",
                          "20:00 4 1G", "failed"));
  EXPECT_THAT(read("pends.log"), HasSubstr("s gets 10m in place of 20m"));
  EXPECT_THAT(read("never.log"),
              HasSubstr("would never start it, for the reason QOSMinCpuNotSatisfied"));
  EXPECT_TRUE(eventually([&] { return ok("squeue -h -a").empty(); }));
}

TEST_F(SlurmAccounting, JobsOnAnotherClusterAreFollowedAdoptedAndCancelled) {
  start_cluster("far");
  start_cluster("near");
  const std::string run =
      "env SQUEUE_ACCOUNT=other SCANCEL_PARTITION=long ccsflow run flow.toml -profile slurm "
      "--pollInterval 300ms --exitReadTimeout 1ms --clusterOptions=--clusters=far";
  const auto queued = [&] { return table("<(squeue -h -r -M far -o %i | grep _ || true)").size(); };
  pid_t scheduler = start(run);
  ASSERT_TRUE(started(3));
  ::kill(scheduler, SIGKILL);
  wait_for_process(scheduler);
  scheduler = start(run);
  ASSERT_TRUE(eventually([&] {
    return sh("ccsflow log last --json > tasks; grep adopted tasks && grep '1_2;far' tasks")
               .status == 0;
  })) << read("background.log");
  EXPECT_EQ(queued(), 3);
  ::kill(scheduler, SIGINT);
  EXPECT_EQ(wait_for_process(scheduler), 1);
  EXPECT_TRUE(eventually([&] { return queued() == 0; }));
  EXPECT_EQ(table("starts").size(), 3);

  EXPECT_THAT(granted({{"either", "", "--clusterOptions='-M far,near'"},
                       {"any", "clusterOptions = '--clusters all'", ""},
                       {"variable", "", "", "SLURM_CLUSTERS=far"},
                       {"absent", "", "--clusterOptions=--clusters=absent"}},
                      "%T"),
              ElementsAre("RUNNING", "RUNNING", "RUNNING", "failed"));
  EXPECT_THAT(read("absent.log"), HasSubstr("Slurm has no cluster absent"));
}

// Slurm looks at time limits twice a minute, so two runs wait for that side by side. One is
// suspended until its job has left the queue, and has to ask sacct.
TEST_F(SlurmAccounting, ATimeoutDoublesTheTime) {
  start_cluster("one", "MinJobAge=2");
  ok("sed -i 's/1, 2, 3/1/' flow.toml");
  const pid_t watching = start(run_ + " -w watching/work --outdir watching");
  const pid_t suspended = start(run_ + " -w suspended/work --outdir suspended");
  ASSERT_TRUE(started(2));
  ::kill(suspended, SIGSTOP);
  // The worker keeps the step's ten minutes, so it is Slurm that ends the jobs.
  ok("for job in 1 2; do scontrol update jobid=$job endtime=now+2; done");
  ok("timeout 180 bash -c 'while squeue -h -t all -o %i | grep -x [12]; do sleep 1; done'");
  ::kill(suspended, SIGCONT);
  ASSERT_TRUE(started(4));
  EXPECT_EQ(ok("squeue -h -t R -o %l"), "20:00\n20:00\n");
  write("go", "");
  EXPECT_EQ(wait_for_process(watching) + wait_for_process(suspended), 0);
  EXPECT_EQ(ok("grep -c 'Slurm reports TIMEOUT; trying again with 20m' background.log"), "2\n");
}

}  // namespace ccsflow::test
