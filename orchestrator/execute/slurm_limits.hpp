#pragma once

#include <set>

#include "execute/slurm_command.hpp"

namespace ccsflow::slurm {

/// What Slurm holds against a job.
struct Objection {
  std::string reason;  ///< such as QOSMaxWallDurationPerJobLimit
  // Those of the job, where it has got as far as having them.
  std::string cluster{};
  std::string account{};
  std::string qos{};
};

/// What a job may ask for on a site's clusters.
///
/// The sizes of partitions and nodes are read beforehand. The limits of a QOS or an account are
/// read only once Slurm has objected: which of them binds a job depends on flags and on the site's
/// submit filter, and a guess could cut a step short for nothing.
class Limits {
 public:
  /// Refuses a partition that does not exist, and returns false if Slurm did not answer.
  bool load(const Request& request);
  Resources fit(const Resources& wanted, const Request& request, const Placement& placement) const;
  /// Those of the request's partitions that can hold the job.
  Strings partitions_for(const Resources& job, const Request& request,
                         const Placement& placement) const;
  std::size_t max_array_size(const Request& request) const;

  /// Looks up the limit behind an objection. If the job is over it, fit() keeps the step under it.
  void learn(const Objection& objection, const Resources& job, const Request& request,
             const Placement& placement);
  /// True if the limit on the number of jobs behind an objection is 0.
  bool allows_no_jobs(const Objection& objection, const Request& request);

 private:
  /// One size of node in one partition.
  struct Slot {
    std::string partition;
    Resources max;
    bool gpu = false;
  };

  struct Cluster {
    std::string name;
    std::size_t max_array_size = 1;
    std::string default_partition{};
    StringMap partition_qos{};
    std::vector<Slot> slots{};
  };

  static std::optional<Cluster> read_cluster(const std::string& name);
  std::vector<const Cluster*> clusters_of(const Request& request) const;
  std::vector<Slot> slots_for(const Request& request, const Placement& placement) const;
  /// The values of an accounting limit that may apply, each with its partition (empty for all).
  std::multimap<std::string, std::string> look_up(const std::string& field, Objection objection,
                                                  const Request& request) const;

  std::map<std::string, std::map<std::string, Cluster>> sites_;  ///< by the value of --clusters
  std::map<std::pair<std::string, std::string>, Resources> learned_;  ///< by step and partition
  std::set<std::string> examined_;
};

}  // namespace ccsflow::slurm
