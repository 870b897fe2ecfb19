#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::targets {

inline constexpr Input kTargetsInput = file("targets", "BED from targets.prepare");

// From what the user wrote to BED files.
Stage classify_stage();
Stage check_stage();
Stage prepare_stage();

// Leaving out what is elsewhere.
Stage find_index_stage();
Stage fetch_stage();
Stage select_stage();
Stage variants_stage();

Stage depth_stage();

}  // namespace ccsflow::targets
