#pragma once

#include <sys/types.h>

#include <cstdint>
#include <set>
#include <vector>

namespace ccsflow {

struct ProcessInfo {
  pid_t pid = 0;
  pid_t parent = 0;
  std::uint64_t resident_bytes = 0;
  std::uint64_t virtual_bytes = 0;
};

/// Makes orphaned descendants children of this process, so that none escapes notice.
void adopt_orphans();
/// All descendants of this process, leaving out the `spared` children and theirs.
std::vector<ProcessInfo> descendants(const std::set<pid_t>& spared = {});
/// Kills and reaps the same processes.
void kill_descendants(const std::set<pid_t>& spared = {});

}  // namespace ccsflow
