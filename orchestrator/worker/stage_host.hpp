#pragma once

#include "worker/job.hpp"

namespace ccsflow {

/// Runs the job's plugin stage in this process, in the current folder. The record has the outcome,
/// message, metrics and notes.
Record run_stage(const Job& job);

}  // namespace ccsflow
