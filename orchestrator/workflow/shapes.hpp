#pragma once

#include "workflow/workflow.hpp"

namespace ccsflow {

/// Checks that a step has one value wherever one is needed, files only as inputs, and all that its
/// stage requires. Every name must be known, and every step must have its dimensions.
void check_shapes(const Workflow& workflow, Step& step);

}  // namespace ccsflow
