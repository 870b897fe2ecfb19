#pragma once

#include "worker/job.hpp"

namespace ccsflow {

std::string key_of(const StringMap& parts);

/// Names the parts in which two keys differ: "parameter cutoff changed from 0.2 to 0.3".
std::string describe_change(const StringMap& before, const StringMap& after);

/// Stands for an output, with the files that travel with it, in the keys of its readers.
std::string output_digest(const Record& record, const std::string& output);

}  // namespace ccsflow
