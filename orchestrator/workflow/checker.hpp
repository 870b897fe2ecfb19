#pragma once

#include "workflow/definitions.hpp"

namespace ccsflow {

/// Checks every name and shape in a parsed workflow, orders its steps and works out their
/// dimensions. What a script names directly becomes one of its step's inputs or parameters.
void check_workflow(Workflow& workflow, const Definitions& definitions);

}  // namespace ccsflow
