#include "support/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define BOOST_POSIX_HAS_VFORK \
  1  // fork would copy the page tables of a scheduler with a large graph

#include <algorithm>
#include <array>
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
#include <utility>

#include "support/error.hpp"

namespace ccsflow {
namespace {

/// Runs between vfork and exec, so it makes system calls only.
void prepare_child(const Launch& launch, int stdin_fd, pid_t parent) {
  constexpr int kCannotStart = 126;
  if (launch.own_group) ::setpgid(0, 0);
  if (launch.signal_when_orphaned != 0) {
    ::prctl(PR_SET_PDEATHSIG, launch.signal_when_orphaned);
    if (::getppid() != parent) ::_exit(kCannotStart);
  }
  ::dup2(stdin_fd, STDIN_FILENO);
  ::dup2(launch.stdout_fd, STDOUT_FILENO);
  ::dup2(launch.stderr_fd, STDERR_FILENO);
  if (!launch.folder.empty() && ::chdir(launch.folder.c_str()) != 0) ::_exit(kCannotStart);
  ::signal(SIGPIPE, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace

pid_t start_process(const Launch& launch) {
  namespace bp = boost::process;
  static const Descriptor null("/dev/null", O_RDONLY);
  const auto program = find_program(launch.command.at(0));
  if (!program) throw std::runtime_error(launch.command[0] + " is not an installed program");
  const int stdin_fd = launch.stdin_fd < 0 ? null.get() : launch.stdin_fd;
  const pid_t parent = ::getpid();
  // Arguments are handed over here because bp::args rewrites those with spaces or quotes.
  std::vector<char*> words{const_cast<char*>(program->c_str())};
  for (std::size_t i = 1; i < launch.command.size(); ++i) {
    words.push_back(const_cast<char*>(launch.command[i].c_str()));
  }
  words.push_back(nullptr);
  bp::child child(
      bp::exe = program->string(), bp::posix::use_vfork,
      bp::extend::on_exec_setup = [&](auto& executor) {
        executor.cmd_line = words.data();
        prepare_child(launch, stdin_fd, parent);
      });
  child.detach();
  return child.id();
}

int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int wait_for_process(pid_t pid) {
  int status = 0;
  while (::waitpid(pid, &status, 0) < 0) {
    if (errno != EINTR) throw_errno("cannot wait for a process");
  }
  return shell_status(status);
}

Captured capture(const Strings& command) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  const Descriptor reader(ends[0]);
  pid_t pid = 0;
  {
    const Descriptor writer(ends[1]);
    pid = start_process({.command = command, .stdout_fd = ends[1], .stderr_fd = ends[1]});
  }
  std::string output = read_to_end(reader.get());
  return {wait_for_process(pid), std::move(output)};
}

std::optional<fs::path> find_program(const std::string& name) {
  const Strings folders =
      name.find('/') == name.npos ? split(environment("PATH"), ':') : Strings{""};
  for (const std::string& folder : folders) {
    const fs::path path = fs::path(folder) / name;
    if (::access(path.c_str(), X_OK) == 0 && !fs::is_directory(path)) return fs::absolute(path);
  }
  return std::nullopt;
}

SignalWaiter::SignalWaiter() {
  sigemptyset(&held_);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&held_, number);
  struct sigaction hangup {};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&held_, SIGHUP);  // nohup stays in force
  ::signal(SIGCHLD, SIG_DFL);
  ::pthread_sigmask(SIG_BLOCK, &held_, &before_);
}

SignalWaiter::~SignalWaiter() { release(); }

void SignalWaiter::release() const { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

void SignalWaiter::wait(Millis timeout) {
  const timespec span{timeout / 1000, timeout % 1000 * 1000000};
  const int number = ::sigtimedwait(&held_, nullptr, &span);
  if (number > 0 && number != SIGCHLD) stop_requested_ = true;
}

}  // namespace ccsflow
