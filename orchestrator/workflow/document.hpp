#pragma once

#include "support/toml.hpp"

namespace ccsflow {

Strings shipped_workflows();

/// The file for a shipped workflow's name, or for a path counted from `base`.
fs::path locate_workflow(const std::string& name, const fs::path& base);

/// A workflow's TOML, laid over what it includes. Over that come `configs`, and then the
/// `profiles` that any of them define, each in the order given.
Toml load_document(const fs::path& file, const Strings& configs = {}, const Strings& profiles = {});

}  // namespace ccsflow
