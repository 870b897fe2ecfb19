#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::genotypes {

Stage count_stage();
Stage compare_stage();
Stage review_stage();
Stage pairs_stage();

/// The share of a sample from which allelic imbalance is called widespread.
inline constexpr double kWidespreadShare = 0.25;

}  // namespace ccsflow::genotypes
