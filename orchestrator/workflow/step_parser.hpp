#pragma once

#include "catalog/plugins.hpp"
#include "workflow/definitions.hpp"

namespace ccsflow {

/// The workflow must have its parameter values already.
Step parse_step(const Toml& node, bool is_check, const Workflow& workflow,
                const Definitions& definitions, Plugins& plugins);

}  // namespace ccsflow
