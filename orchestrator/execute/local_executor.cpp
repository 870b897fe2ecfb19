#include "execute/local_executor.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include "support/error.hpp"
#include "support/layout.hpp"
#include "support/process_tree.hpp"

namespace ccsflow {

LocalExecutor::LocalExecutor(const Resources& budget) : budget_(budget) { adopt_orphans(); }

LocalExecutor::~LocalExecutor() {
  if (!workers_.empty()) kill_descendants();
}

bool LocalExecutor::has_room(const Resources& resources) const {
  return used_.cpus + resources.cpus <= budget_.cpus &&
         used_.memory + resources.memory <= budget_.memory;
}

void LocalExecutor::submit(const Submission& submission) {
  const Descriptor log(submission.folder / task_file::kLog, O_WRONLY | O_CREAT | O_APPEND);
  const pid_t pid = start_process({.command = {layout::worker(), "run", submission.folder},
                                   .stdout_fd = log.get(),
                                   .stderr_fd = log.get(),
                                   .own_group = true,
                                   .signal_when_orphaned = SIGTERM});
  workers_.emplace(pid, submission);
  used_.cpus += submission.resources.cpus;
  used_.memory += submission.resources.memory;
  reports_.push_back({submission.folder, Report::Kind::kAccepted, std::to_string(pid)});
}

void LocalExecutor::reap() {
  bool killed = false;
  int status = 0;
  for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG)) > 0;) {
    const auto worker = workers_.extract(pid);
    if (!worker) continue;
    used_.cpus -= worker.mapped().resources.cpus;
    used_.memory -= worker.mapped().resources.memory;
    killed = killed || WIFSIGNALED(status);
    reports_.push_back({.folder = worker.mapped().folder,
                        .seen = {.outcome = WIFSIGNALED(status) ? Outcome::kLost : Outcome::kFailed,
                                 .exit_status = shell_status(status),
                                 .message = fmt::format("its worker ended with status {}",
                                                        shell_status(status))}});
  }
  if (!killed) return;
  // What a killed worker started has become ours to end.
  std::set<pid_t> alive;
  for (const auto& [pid, submission] : workers_) alive.insert(pid);
  kill_descendants(alive);
}

std::vector<Report> LocalExecutor::wait(Millis timeout) {
  signals_.wait(reports_.empty() ? timeout : 0);
  reap();
  return std::exchange(reports_, {});
}

void LocalExecutor::stop_all() {
  for (const auto& [pid, submission] : workers_) ::kill(pid, SIGTERM);
}

}  // namespace ccsflow
