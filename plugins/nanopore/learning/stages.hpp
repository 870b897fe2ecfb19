#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::nanopore {

inline constexpr Parameter kLearningSeed = integer("seed", "1", "For every random choice", "0");

Stage amortize_stage();
Stage select_stage();

std::vector<Stage> learning_stages();

}  // namespace ccsflow::nanopore
