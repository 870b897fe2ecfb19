#pragma once

#include <array>

#include "ccsflow/plugin.hpp"

namespace ccsflow::nanopore {

inline constexpr Parameter kLearningSeed = integer("seed", "1", "For every random choice", "0");
inline constexpr Parameter kNetworkGpu = flag("gpu", "Run the network on a CUDA device");

Stage train_stage();
Stage simulate_stage();
Stage amortize_stage();
Stage select_stage();

Stage examples_stage();
Stage train_network_stage();
Stage call_network_stage();
Stage call_combined_stage();

/// The experiment's callers, as its stages name them.
inline constexpr std::array kCallers{"hmm", "amortized", "network", "combined"};
Stage molecules_stage();
Stage fold_stage();
Stage score_callers_stage();
Stage plot_callers_stage();

}  // namespace ccsflow::nanopore
