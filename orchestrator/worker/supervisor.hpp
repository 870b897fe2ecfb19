#pragma once

#include "worker/job.hpp"

namespace ccsflow {

/// Runs the job's stage or script as a child in the current folder, within its time limit, and
/// measures it. Nothing that the child started is left running, however either process ends.
Record supervise(const Job& job);

}  // namespace ccsflow
