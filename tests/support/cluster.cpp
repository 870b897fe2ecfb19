#include "tests/support/cluster.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>

#include <random>

namespace ccsflow::test {
namespace {

/// From below the range that the kernel hands out, where no client of another test can take it.
int free_port() {
  static std::mt19937 random(static_cast<unsigned>(::getpid()));
  while (true) {
    const auto port = static_cast<std::uint16_t>(10'000 + random() % 20'000);
    const Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    if (::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) {
      return port;
    }
  }
}

}  // namespace

Cluster::Cluster() {
  prepend_path("/usr/sbin");
  write("flow.toml", fmt::format(R"(
    tables.t = {{ rows = [1, 2, 3], columns.n = "integer" }}
    [steps.shard]
    each = "t"
    out.o = "o"
    run = "echo {{t.n}} >> {0}/starts; until [ -e {0}/go ]; do sleep 0.2; done; echo {{t.n}} > {{out.o}}"
    memory = "1 GB"
    time = "10m"
    [steps.all]
    out.o = "o"
    run = "cat {{steps.shard.o}} > {{out.o}}"
    publish.o = "all")",
                                 path().string()));
}

void Cluster::start_munge() {
  ok("chmod 755 .; mungekey -k munge.key");
  start(
      "munged --foreground --force --key-file $PWD/munge.key --socket $PWD/munge.socket "
      "--pid-file $PWD/munge.pid --seed-file $PWD/munge.seed");
  ASSERT_TRUE(eventually([&] { return exists("munge.socket"); }));
}

void Cluster::start_accounting() {
  const std::string folder = path().parent_path();
  const int database_port = free_port();
  const int port = free_port();
  const std::string database =
      " --no-defaults --datadir=$PWD/database --user=root --innodb-log-file-size=4M "
      "--innodb-buffer-pool-size=16M --innodb-flush-log-at-trx-commit=0";
  ok("mariadb-install-db" + database + " --skip-test-db --auth-root-authentication-method=normal");
  start(fmt::format("mariadbd{} --socket=$PWD/database.socket --bind-address=127.0.0.1 --port={}",
                    database, database_port));
  ASSERT_TRUE(eventually([&] { return exists("database.socket"); }));
  write("slurmdbd.conf", fmt::format(R"(AuthInfo=socket={0}/munge.socket
DbdHost=localhost
DbdAddr=127.0.0.1
DbdPort={1}
CommunicationParameters=NoInAddrAny
SlurmUser=root
PidFile={0}/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort={2}
StorageUser=root
)",
                                     folder, port, database_port));
  ok("chmod 600 slurmdbd.conf");
  start("env SLURM_CONF=$PWD/slurm.conf slurmdbd -D");  // it reads slurmdbd.conf from beside that
  accounting_ = fmt::format(R"(AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort={}
AccountingStoragePass={}/munge.socket
AccountingStorageEnforce=limits,qos
)",
                            port, folder);
}

void Cluster::start_cluster(const std::string& name, const std::string& settings) {
  write(name + ".conf", fmt::format(R"(ClusterName={1}
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={2}
SlurmdPort={3}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={0}/munge.socket
SlurmUser=root
StateSaveLocation={0}/{1}.state
SlurmdSpoolDir={0}/{1}.spool
SlurmctldPidFile={0}/{1}.slurmctld.pid
SlurmdPidFile={0}/{1}.slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
MessageTimeout=3
ReturnToService=2
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=8000 MemSpecLimit=1000
PartitionName=main Nodes=localhost Default=YES MaxTime=30 State=UP
PartitionName=long Nodes=localhost Hidden=YES MaxTime=2-0 State=UP
{4}{5}
)",
                                    path().parent_path().string(), name, free_port(), free_port(),
                                    accounting_, settings));
  set("SLURM_CONF", path(name + ".conf"));
  ok(fmt::format("mkdir {0}.state {0}.spool", name));
  ASSERT_TRUE(accounting_.empty() ||
              eventually([&] { return sh("sacctmgr -i add cluster " + name).status == 0; }))
      << read("background.log");
  controller_ = start("slurmctld -D");
  start("slurmd -D -N localhost");
  ASSERT_TRUE(eventually([&] { return sh("sinfo -h -o %T").output == "idle\n"; }))
      << read("background.log");
}

bool Cluster::started(std::size_t count) const {
  return eventually(
      [&] { return exists("starts") && split(read("starts"), '\n').size() == count; });
}

void Cluster::intercept(const std::string& command, const std::string& script) {
  write("bin/" + command, fmt::format("#!/bin/bash\nreal=/usr/bin/{} here={}\n{}\n", command,
                                      path().string(), script));
  prepend_path(path("bin"));
}

Strings Cluster::granted(const std::vector<Trial>& trials, const std::string& format) {
  std::string script;
  for (const Trial& trial : trials) {
    write(
        trial.name + ".toml",
        fmt::format("[steps.s]\nout.o = 'o'\npublish.o = 'o'\n"
                    "run = 'squeue -h -a -j $SLURM_JOB_ID -o \"{}\" | tail -n 1 > {{out.o}}'\n{}\n",
                    format, trial.step_keys));
    script += fmt::format("{1} ccsflow run {0}.toml -w {0}/work --outdir {0}{2} {3} &> {0}.log &\n",
                          trial.name, trial.variables, options_, trial.options);
  }
  ok(script + "wait");
  Strings answers;
  for (const Trial& trial : trials) {
    answers.push_back(exists(trial.name + "/o") ? split(read(trial.name + "/o"), '\n').at(0)
                                                : "failed");
  }
  return answers;
}

}  // namespace ccsflow::test
