#pragma once

#include <set>

#include "workflow/workflow.hpp"

namespace ccsflow {

/// The `shown` steps and what each needs, as SVG.
std::string dag_svg(const Workflow& workflow, const std::set<std::string>& shown);
/// The same for Graphviz.
std::string dag_dot(const Workflow& workflow, const std::set<std::string>& shown);

}  // namespace ccsflow
