#pragma once

#include "ccsflow/plugin.h"
#include "support/files.hpp"

namespace ccsflow {

/// Loads a plugin for the life of the process. Refuses a library that is not one.
const ccsflow_plugin& load_plugin(const fs::path& library);

/// The plugin's declarations as JSON, for a process that must not run its code.
std::string describe_plugin(const ccsflow_plugin& plugin);

}  // namespace ccsflow
