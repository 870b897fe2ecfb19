#pragma once

#include "support/process.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

/// Real one-node Slurm clusters on loopback, which end with the test.
///
/// In flow.toml, three tasks each note in `starts` that they have, and wait for the file `go`.
class Cluster : public Sandbox {
 protected:
  /// A run of one step, in a folder of its own.
  struct Trial {
    std::string name;
    std::string step_keys;
    std::string options;
    std::string variables{};
  };

  static constexpr const char* kInstalled =
      "command -v slurmctld slurmd slurmdbd mariadbd munged sbatch && [ $EUID = 0 ]";

  Cluster();

  void start_munge();
  /// Clusters that start after this have accounts, whose limits they enforce.
  void start_accounting();
  /// It has the partitions `main`, for 30 minutes, and the hidden `long`, for two days. Commands go
  /// to the cluster that was started last.
  void start_cluster(const std::string& name, const std::string& settings = "");

  bool started(std::size_t count) const;
  /// Puts a script before one of Slurm's commands, which it can call as $real.
  void intercept(const std::string& command, const std::string& script);
  /// Carries out the trials side by side. Gives what squeue, in this format, told each one's job
  /// about itself, or "failed". A run's output is in NAME.log.
  Strings granted(const std::vector<Trial>& trials, const std::string& format);

  const std::string options_ = " -profile slurm --pollInterval 300ms --exitReadTimeout 20s";
  const std::string run_ = "ccsflow run flow.toml" + options_;
  pid_t controller_ = 0;

 private:
  std::string accounting_;
};

}  // namespace ccsflow::test
