#pragma once

#include <set>

#include "store/work_folder.hpp"

namespace ccsflow {

/// For each subject, the latest run that succeeded and all after it; all of them if none did.
std::set<std::int64_t> current_runs(const std::vector<RunRow>& runs);

struct Garbage {
  fs::path folder;
  std::string key;  ///< empty for an attempt that did not succeed
  std::string task;
  std::uintmax_t bytes = 0;
};

/// The task folders that none of the `kept` runs used, and that hold nobody's input or results.
std::vector<Garbage> find_garbage(WorkFolder& work, const std::set<std::int64_t>& kept);
void remove_garbage(WorkFolder& work, const std::vector<Garbage>& garbage);

/// Settles what earlier runs left in "attempts": a finished result moves into the cache, and
/// partial outputs are deleted. Logs and scripts stay, as does all that a cluster may be running.
void tidy_attempts(const WorkFolder& work);

}  // namespace ccsflow
