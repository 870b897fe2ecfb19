#pragma once

#include "execute/slurm_limits.hpp"

namespace ccsflow {

/// A job's id is Slurm's own, followed by ";CLUSTER" where a cluster was named, as sbatch prints
/// it.
class SlurmSystem final : public BatchSystem {
 public:
  /// Refuses if Slurm's commands are not on PATH.
  explicit SlurmSystem(BatchSettings settings);

  std::string name() const override { return "Slurm"; }
  bool prepare(const Placement& placement) override { return limits_.load({settings_, placement}); }
  Resources fit(const Resources& request, const Placement& placement) const override {
    return limits_.fit(request, {settings_, placement}, placement);
  }
  std::size_t max_array_size(const Placement& placement) const override {
    return limits_.max_array_size({settings_, placement});
  }
  std::string site(const Placement& placement) const override {
    return slurm::Request(settings_, placement).clusters;
  }

  BatchAnswer submit(const BatchJob& job) override;
  std::optional<JobQueue> queue(const std::string& site) override;
  std::map<std::string, JobStatus> history(const Strings& ids) override;
  bool can_start(const Submission& task, const JobStatus& status) override;
  bool cancel(const Strings& ids) override;

 private:
  struct Pending {
    slurm::Objection objection;
    bool has_choice = false;  ///< of partitions, so that the reason may hold for only one
  };

  Strings sbatch_command(const BatchJob& job, const slurm::Request& request) const;
  BatchAnswer understand_refusal(const Captured& answer, const BatchJob& job,
                                 const slurm::Request& request);

  BatchSettings settings_;
  slurm::Limits limits_;
  std::map<std::string, Pending> pending_;  ///< by id, as last seen
};

}  // namespace ccsflow
