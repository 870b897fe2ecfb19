#pragma once

#include "store/history.hpp"

namespace ccsflow {

/// The columns of Nextflow's trace file, and a task's values for them in its notation.
const Strings& trace_columns();
Strings trace_values(const TaskRow& task);

std::string trace_text(const std::vector<TaskRow>& tasks);

}  // namespace ccsflow
