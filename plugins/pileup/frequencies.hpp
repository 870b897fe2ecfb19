#pragma once

#include "lib/mods/pileup.hpp"

namespace ccsflow::pileup {

/// Writes a stage's outputs "all", "hp1", "hp2" and "phase_sets", under its "mode" and "model".
void write_frequencies(const Context& context, const bio::CallStore& store,
                       const bio::PileupOptions& options);

}  // namespace ccsflow::pileup
