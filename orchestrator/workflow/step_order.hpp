#pragma once

#include "workflow/workflow.hpp"

namespace ccsflow {

/// Sorts the steps so that each follows its `needed_steps`. Refuses a cycle.
void order_steps(Workflow& workflow);

}  // namespace ccsflow
