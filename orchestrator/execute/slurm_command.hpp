#pragma once

// Talking to Slurm's commands.

#include "execute/batch_system.hpp"
#include "support/process.hpp"

namespace ccsflow::slurm {

/// Runs a command about `cluster` (empty for the default one). The variables with which people tune
/// what squeue and the others show, such as SQUEUE_ACCOUNT, are kept from it.
Captured run(const Strings& command, const std::string& cluster = "");
/// The lines of a command's answer that have exactly `columns` cells between bars, as warnings do
/// not. Nothing if it failed.
std::optional<std::vector<Strings>> ask(const Strings& command, std::size_t columns,
                                        const std::string& cluster = "");
/// The clusters in a value of --clusters.
Strings clusters_in(const std::string& list);

/// What a step's jobs ask sbatch for, apart from their resources.
struct Request {
  Request(const BatchSettings& settings, const Placement& placement);

  /// The run's options and then the step's, so that the step's win. Those for memory are taken out.
  Strings options;
  // As sbatch will understand the options and its SBATCH_ variables.
  std::string clusters;
  Strings partitions;
  std::string account;
  std::string qos;
  /// sbatch takes only one way of asking for memory, so the user's last takes the place of --mem.
  std::string memory_option;
  std::uint64_t memory_per_cpu = 0;
};

}  // namespace ccsflow::slurm
