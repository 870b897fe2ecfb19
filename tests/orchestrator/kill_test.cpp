#include <sys/wait.h>

#include <random>
#include <thread>

#include "support/process.hpp"
#include "support/process_tree.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Kill : public Sandbox {
 protected:
  /// This process adopts orphans, so any that live on are among its descendants.
  static bool nothing_is_left() {
    return eventually([] {
      while (::waitpid(-1, nullptr, WNOHANG) > 0) continue;
      return descendants().empty();
    });
  }

  static std::vector<pid_t> children_of(pid_t parent) {
    std::vector<pid_t> children;
    for (const ProcessInfo& process : descendants()) {
      if (process.parent == parent) children.push_back(process.pid);
    }
    return children;
  }

  pid_t start_sleeper(const std::string& script) {
    fs::remove(path("up"));
    write("flow.toml",
          fmt::format("[steps.s]\nretries = 0\nrun = '{} & sleep 0.1; touch {}; wait'\n", script,
                      path("up").string()));
    const pid_t scheduler = start("ccsflow run flow.toml");
    EXPECT_TRUE(eventually([&] { return exists("up"); }));
    return scheduler;
  }

  void write_pipeline() const {
    write("flow.toml", R"(
      params.input.default = "new"
      tables.t = { rows = [1, 2, 3], columns.n = "integer" }
      tables.parts = { from = "{steps.split.o}", columns.part = "integer" }
      [steps.split]
      each = "t"
      out.o = "o"
      run = "echo part > {out.o}; sleep 0.005; seq {t.n} >> {out.o}"
      [steps.work]
      each = "parts"
      out.o = "o"
      run = "seq {t.n} 20000 > {out.o}; sleep 0.005; echo {parts.part} {params.input} >> {out.o}"
      [steps.join]
      each = "t"
      out.o = "o"
      run = "cat {steps.work.o} > {out.o}; cksum < {out.o} > {out.o}.sum"
      publish.o = "sample{t.n}"
      [steps.all]
      out.o = "o"
      run = "cat {steps.join.o} > {out.o}"
      publish.o = "all")");
  }

  std::set<std::string> checksums(const std::string& folder) const {
    const Strings lines = split(
        ok("mkdir -p " + folder + "; cd " + folder +
           "; find . -maxdepth 1 -type f -name '[a-z]*' ! -name '*.outdated*' -exec cksum {} +"),
        '\n');
    return {lines.begin(), lines.end()};
  }
};

TEST_F(Kill, NoOrphanOutlivesAnyWayOfEnding) {
  for (const int signal : {SIGKILL, SIGINT, SIGTERM}) {
    const pid_t scheduler = start_sleeper("setsid sleep 600");
    ::kill(scheduler, signal);
    EXPECT_EQ(wait_for_process(scheduler), signal == SIGKILL ? 137 : 1);
    EXPECT_TRUE(nothing_is_left()) << signal;
  }
  ::kill(children_of(start_sleeper("setsid sleep 600")).at(0), SIGKILL);
  EXPECT_TRUE(nothing_is_left()) << "after the worker was killed";

  const pid_t scheduler = start_sleeper("sleep 600");
  const pid_t worker = children_of(scheduler).at(0);
  for (const int signal : {SIGSTOP, SIGKILL}) {
    ::kill(worker, signal);
    ::kill(scheduler, SIGKILL);
  }
  EXPECT_TRUE(nothing_is_left()) << "after both were killed";
}

// CCSFLOW_KILL_TRIALS sets how many times.
TEST_F(Kill, AtRandomMomentsLosesNothingAndPublishesNothingPartialOrMixed) {
  write_pipeline();
  const Millis before = now();
  ok("ccsflow run flow.toml --outdir unbroken -w unbroken/work");
  const auto duration = static_cast<unsigned>(now() - before) * 1000;
  const std::set<std::string> expected = checksums("unbroken");
  ASSERT_EQ(expected.size(), 7);
  // Two trials in three start from the results of another input, which share no content with these.
  ok("ccsflow run flow.toml --input old --outdir earlier/out -w earlier/work");
  const std::set<std::string> earlier = checksums("earlier/out");

  const std::string wanted = environment("CCSFLOW_KILL_TRIALS");
  int interrupted = 0;
  const int trials = wanted.empty() ? 25 : std::stoi(wanted);
  for (int trial = 0; trial < trials && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    std::mt19937 random(static_cast<unsigned>(trial));
    ok(trial % 3 == 0 ? "rm -rf work out" : "rm -rf work out; cp -r earlier/out .");
    const std::string command =
        std::string("ccsflow run flow.toml --outdir out") + (trial % 2 == 0 ? " --cleanup" : "");
    for (unsigned blow = 1; blow <= 2; ++blow) {
      const pid_t scheduler = start(command);
      std::this_thread::sleep_for(std::chrono::microseconds(random() % (duration / blow)));
      const auto way = random() % 4;  // the scheduler, Ctrl-C, its workers, or all of them
      for (const pid_t worker : way >= 2 ? children_of(scheduler) : std::vector<pid_t>{}) {
        ::kill(worker, SIGKILL);
      }
      if (way != 2) ::kill(scheduler, way == 1 ? SIGINT : SIGKILL);
      interrupted += wait_for_process(scheduler) != 0 ? 1 : 0;
      ASSERT_TRUE(nothing_is_left());
      EXPECT_THAT(checksums("out"), ::testing::AnyOf(::testing::IsSubsetOf(expected),
                                                     ::testing::IsSubsetOf(earlier)));
    }
    const std::string finished =
        ok("find work -path 'work/[0-9a-f][0-9a-f]/*' -prune -printf '%p\n' 2> /dev/null || true");
    ok(command);
    EXPECT_EQ(checksums("out"), expected);
    // This work folder cannot give the earlier files back, so each is kept, once, and nothing else.
    EXPECT_EQ(ok("find out -maxdepth 1 -type f | wc -l; find out -name '*.outdated' | wc -l"),
              trial % 3 == 0 ? "7\n0\n" : "14\n7\n");
    for (const Json& task : last_tasks()) {
      const std::string folder =
          fs::path(task["folder"].get<std::string>()).lexically_relative(path());
      EXPECT_TRUE(task["status"] == "CACHED" || finished.find(folder) == std::string::npos)
          << task << " was done twice";
    }
  }
  EXPECT_GT(interrupted, 0);
  fmt::print("{} trials; {} runs were cut short\n", trials, interrupted);
}

TEST_F(Kill, AFullDiskLosesNothing) {
  REQUIRE_COMMAND("unshare -rm mount -t tmpfs tmpfs .");
  write_pipeline();
  ok("ccsflow run flow.toml --outdir unbroken -w unbroken/work; mkdir disk");
  for (int kilobytes = 8; kilobytes < 3000; kilobytes = kilobytes * 3 / 2) {
    SCOPED_TRACE(kilobytes);
    write("trial.sh", fmt::format(R"(set -e
      mount -t tmpfs -o size={}k tmpfs disk
      if ccsflow run flow.toml --outdir disk/out -w disk/work 2> log; then exit 9; fi
      grep -q 'is full' log || {{ cat log; exit 8; }}
      cp -r disk/out partial || true
      mount -o remount,size=100m disk
      ccsflow run flow.toml --outdir disk/out -w disk/work
      cp -r disk/out whole)",
                                  kilobytes));
    ok("rm -rf partial whole; unshare -rm bash trial.sh");
    EXPECT_THAT(checksums("partial"), ::testing::IsSubsetOf(checksums("unbroken")));
    EXPECT_EQ(checksums("whole"), checksums("unbroken"));
  }
}

TEST_F(Kill, CleanWorksOnAFullDisk) {
  REQUIRE_COMMAND("unshare -rm mount -t tmpfs tmpfs .");
  write_pipeline();
  write("trial.sh", R"(set -e
    mkdir disk; mount -t tmpfs -o size=16m tmpfs disk
    for input in old new; do ccsflow run flow.toml --input $input -w disk/work; done
    : > disk/work/ccsflow.lock
    cat /dev/zero > disk/filler || true
    ccsflow clean -f -w disk/work
    ccsflow run flow.toml -w disk/work)");
  const std::string output = ok("unshare -rm bash trial.sh");
  EXPECT_THAT(output, HasSubstr("Removed 10 folders"));
  EXPECT_THAT(output, HasSubstr("0 ran, 13 cached"));
}

}  // namespace ccsflow::test
