#include <arpa/inet.h>
#include <sys/socket.h>

#include "support/machine.hpp"
#include "support/process.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

/// A real one-node cluster on loopback, started and stopped by each test.
class Slurm : public Sandbox {
 protected:
  void SetUp() override {
    prepend_path("/usr/sbin");
    REQUIRE_COMMAND("command -v slurmctld slurmd munged sbatch && [ $EUID = 0 ]");
    write("slurm.conf", fmt::format(R"(ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={1}
SlurmdPort={2}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={0}/munge.socket
SlurmUser=root
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
MessageTimeout=3
ReturnToService=2
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000
PartitionName=main Nodes=localhost Default=YES MaxTime=1-00:00:00 State=UP
)",
                                    path().parent_path().string(), free_port(), free_port()));
    set("SLURM_CONF", path("slurm.conf"));
    ok("chmod 755 .; mkdir state spool; mungekey -k munge.key");
    start(
        "munged --foreground --force --key-file $PWD/munge.key --socket $PWD/munge.socket "
        "--pid-file $PWD/munge.pid --seed-file $PWD/munge.seed");
    ASSERT_TRUE(eventually([&] { return exists("munge.socket"); }));
    controller_ = start("slurmctld -D");
    start("slurmd -D -N localhost");
    ASSERT_TRUE(eventually([&] { return sh("sinfo -h -o %T").output == "idle\n"; }))
        << read("background.log");

    // Each task notes that it started, and waits for the file `go`.
    write("flow.toml", fmt::format(R"(
      tables.t = {{ rows = [1, 2, 3], columns.n = "integer" }}
      [steps.shard]
      each = "t"
      out.o = "o"
      run = "echo {{t.n}} >> {0}/starts; until [ -e {0}/go ]; do sleep 0.1; done; echo {{t.n}} > {{out.o}}"
      memory = "1 GB"
      time = "10m"
      [steps.all]
      out.o = "o"
      run = "cat {{steps.shard.o}} > {{out.o}}"
      publish.o = "all")",
                                   path().string()));
  }

  static int free_port() {
    const Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    EXPECT_EQ(::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
    ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin_port);
  }

  bool started(std::size_t count) const {
    return eventually([&] { return exists("starts") && table("starts").size() == count; });
  }
  /// Puts a script before one of Slurm's commands, which it can call as $real.
  void intercept(const std::string& command, const std::string& script) {
    write("bin/" + command, fmt::format("#!/bin/bash\nreal=/usr/bin/{} here={}\n{}\n", command,
                                        path().string(), script));
    prepend_path(path("bin"));
  }

  const std::string options_ = " -profile slurm --pollInterval 300ms --exitReadTimeout 20s";
  const std::string run_ = "ccsflow run flow.toml" + options_;
  pid_t controller_ = 0;
};

TEST_F(Slurm, TheDemoGivesTheSameResultsThroughACancelledJobAndAKilledScheduler) {
  ok("ccsflow demo --outdir local -w work");
  ok("ccsflow clean -f --keep 1");  // keeps the simulated inputs
  const std::string demo = "ccsflow demo --outdir cluster -w work --batch_megabytes 20" + options_;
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
  const pid_t scheduler = start(run_ + " --account lab --qos fast --clusterOptions=--comment=mine");
  ASSERT_TRUE(started(3));
  EXPECT_EQ(ok("squeue -h -r -o '%F %m %l %a %k' | uniq -c | xargs"), "3 1 1G 10:00 lab mine\n");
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

// This node has no control groups, and Slurm's least time limit is a minute, so the test cancels
// the jobs and has squeue name another cause.
TEST_F(Slurm, TheCauseOfAnEndDecidesWhatIsRaised) {
  intercept(
      "squeue",
      R"($real "$@" | sed 's/^1_0|CANCELLED/1_0|OUT_OF_MEMORY/; s/^1_1|CANCELLED/1_1|TIMEOUT/; s/^1_2|CANCELLED/1_2|NODE_FAIL/')");
  const pid_t scheduler = start(run_);
  ASSERT_TRUE(started(3));
  ok("scancel 1");
  ASSERT_TRUE(started(6));
  EXPECT_EQ(ok("squeue -h -r -t R -o '%m %l' | sort"), "1G 10:00\n1G 20:00\n2G 10:00\n");
  write("go", "");
  EXPECT_EQ(wait_for_process(scheduler), 0);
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
