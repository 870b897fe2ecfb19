#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::ccsmeth {

Stage inspect_stage();
Stage check_stage();
Stage call_mods_stage();
Stage distill_stage();
Stage call_freq_stage();
Stage features_stage();
Stage site_features_stage();
Stage train_stage();
Stage train_site_stage();

inline constexpr Input kReadModelInput =
    optional_file("model", "A read-level checkpoint", "read_model_v3");
inline constexpr Input kSiteModelInput = optional_file(
    "model", "The site-level checkpoint, for aggregate mode", "site_model", "mode=aggregate");
inline constexpr Parameter kGpuParameter = flag("gpu", "Use a CUDA device");
inline constexpr Parameter kModeParameter =
    text("mode", "aggregate", "Count the calls, or estimate with the site-level model",
         "count|aggregate");

}  // namespace ccsflow::ccsmeth
