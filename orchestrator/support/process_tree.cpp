#include "support/process_tree.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <map>

#include "support/files.hpp"

namespace ccsflow {
namespace {

std::multimap<pid_t, ProcessInfo> processes_by_parent() {
  static const auto page = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  // Positions in /proc/PID/stat, counted from the field after the command name.
  constexpr std::size_t kParent = 1;
  constexpr std::size_t kVirtual = 20;
  constexpr std::size_t kResident = 21;
  std::multimap<pid_t, ProcessInfo> processes;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    const auto text = pid > 0 ? try_read_file(entry.path() / "stat") : std::nullopt;
    if (!text) continue;
    const Strings fields = split(text->substr(text->rfind(')') + 1), ' ');
    if (fields.size() <= kResident) continue;
    const pid_t parent = std::stoi(fields[kParent]);
    processes.emplace(parent, ProcessInfo{pid, parent, std::stoull(fields[kResident]) * page,
                                          std::stoull(fields[kVirtual])});
  }
  return processes;
}

}  // namespace

void adopt_orphans() { ::prctl(PR_SET_CHILD_SUBREAPER, 1); }

std::vector<ProcessInfo> descendants(const std::set<pid_t>& spared) {
  const auto processes = processes_by_parent();
  std::vector<ProcessInfo> found;
  const auto add_children = [&](pid_t parent) {
    for (auto [child, end] = processes.equal_range(parent); child != end; ++child) {
      if (!spared.contains(child->second.pid)) found.push_back(child->second);
    }
  };
  add_children(::getpid());
  for (std::size_t next = 0; next < found.size();) add_children(found[next++].pid);
  return found;
}

void kill_descendants(const std::set<pid_t>& spared) {
  for (bool killed = true; killed;) {
    killed = false;
    for (const ProcessInfo& process : descendants(spared)) {
      if (::kill(process.pid, SIGKILL) != 0 || process.parent != ::getpid()) continue;
      ::waitpid(process.pid, nullptr, 0);
      killed = true;
    }
  }
}

}  // namespace ccsflow
