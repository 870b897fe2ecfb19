#pragma once

#include "cli/arguments.hpp"
#include "support/toml.hpp"

namespace ccsflow {

/// What --help says of a workflow: its required parameters, the others by topic, then `options`.
std::string describe_workflow(const Toml& document, const Options& options);

}  // namespace ccsflow
