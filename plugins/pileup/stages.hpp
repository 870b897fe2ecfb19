#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::pileup {

Stage check_stage();
Stage store_stage();
Stage summary_stage();
Stage count_stage();
Stage export_stage();
Stage call_freq_stage();
Stage site_features_stage();

inline constexpr Input kStoresInput = files("calls", "Call stores, from pileup.store");

}  // namespace ccsflow::pileup
