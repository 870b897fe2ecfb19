#pragma once

#include "support/toml.hpp"

namespace ccsflow {

/// Writes a file's [defaults] into the steps and parameters that it defines, and removes the
/// section. They reach no other file, so adding to a workflow never changes what it includes.
/// `below` is what the file is laid over: a step that is replaced keeps what it has there.
void apply_defaults(Toml& file, const Toml& below);

}  // namespace ccsflow
