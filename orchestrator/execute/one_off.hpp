#pragma once

#include "execute/observer.hpp"
#include "worker/job.hpp"

namespace ccsflow {

/// Runs jobs on this machine, outside any cache, each in the folder `parent`/INDEX.
std::vector<Record> run_jobs(const std::vector<Job>& jobs, const fs::path& parent,
                             Observer& observer);

}  // namespace ccsflow
