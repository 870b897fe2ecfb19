#pragma once

#include "graph/resolver.hpp"

namespace ccsflow {

/// A job for a stage, with its tools found, and no inputs yet.
Job stage_job(const StageInfo& stage, const StringMap& parameters, Tools& tools);

/// Writes all that a worker needs for a ready task into the new `folder`, which is two levels below
/// the work folder, as results are.
void prepare_task_folder(const fs::path& folder, const Resolver& resolver, TaskId id,
                         const Resources& resources, Tools& tools);

}  // namespace ccsflow
