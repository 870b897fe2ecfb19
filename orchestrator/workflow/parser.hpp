#pragma once

#include "catalog/plugins.hpp"
#include "workflow/workflow.hpp"

namespace ccsflow {

std::string workflow_help(const Toml& document);
std::vector<Field> declared_parameters(const Toml& document);

/// Checks the `given` values, with files counted from the current folder, and adds the defaults.
StringMap parameter_values(const std::vector<Field>& parameters, const StringMap& given);

/// Builds and checks the workflow. A mistake is refused with its file and line.
Workflow build_workflow(const Toml& document, const StringMap& given, Plugins& plugins);

}  // namespace ccsflow
