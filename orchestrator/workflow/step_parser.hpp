#pragma once

#include "catalog/plugins.hpp"
#include "workflow/workflow.hpp"

namespace ccsflow {

/// The workflow must have its parameter values already.
Step parse_step(const Toml& node, bool is_check, const Workflow& workflow, Plugins& plugins);

}  // namespace ccsflow
