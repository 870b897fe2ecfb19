#pragma once

#include "support/field.hpp"
#include "worker/job.hpp"

namespace ccsflow {

/// Reads a JSON or YAML object of parameter values. A null leaves its parameter unset.
StringMap read_params_file(const fs::path& file, const std::vector<Field>& parameters);

}  // namespace ccsflow
