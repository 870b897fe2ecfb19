#pragma once

#include "worker/job.hpp"

namespace ccsflow {

/// Carries out `job` in the current folder: links and checks its inputs, runs it, hashes its
/// outputs and leaves a record. On success the folder moves to the job's destination.
Record carry_out(const Job& job);

}  // namespace ccsflow
