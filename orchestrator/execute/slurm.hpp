#pragma once

// Slurm's commands, and what their answers mean.

#include <map>
#include <optional>

#include "execute/executor.hpp"

namespace ccsflow::slurm {

struct Settings {
  std::string partition{};
  std::string account{};
  std::string qos{};
  std::string gres = "gpu:1";  ///< for steps that want a GPU
  Strings sbatch_options{};
  std::size_t queue_size = 100;
  Millis poll_interval = 10'000;
  /// How long a job's files may take to show on shared storage after it has ended.
  Millis exit_read_timeout = 270'000;
};

struct JobStatus {
  std::string id;
  std::string state;

  bool active() const;
};

/// This user's jobs, by name and array index (0 outside an array). Nothing if Slurm did not answer.
using Queue = std::map<std::pair<std::string, std::size_t>, JobStatus>;
std::optional<Queue> query_queue();
/// The final states of jobs that have left the queue, by id, where accounting has them.
StringMap query_accounting(const Strings& ids);

/// The largest node and the longest time in the partition.
std::optional<Resources> query_limits(const Settings& settings);

struct Answer {
  enum class Kind { kAccepted, kRejected, kUnclear };

  Kind kind;
  std::string text;  ///< the job's id, or why not
};

/// Submits one job, or an array, for tasks that have equal needs.
Answer submit(const std::string& name, const std::vector<Submission>& tasks,
              const Settings& settings);
/// Returns false if Slurm did not answer.
bool cancel(const Strings& ids);

/// What a state says about a task that did not succeed; nothing if the task itself must tell.
std::optional<Record> verdict(const std::string& state);

}  // namespace ccsflow::slurm
