#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::ccsmeth {

Stage call_freq_stage();
Stage site_features_stage();

inline constexpr Input kSiteModelInput = optional_file(
    "model", "The site-level checkpoint, for aggregate mode", "site_model", "mode=aggregate");
inline constexpr Parameter kModeParameter =
    text("mode", "aggregate", "Count the calls, or estimate with the site-level model",
         "count|aggregate");

}  // namespace ccsflow::ccsmeth
