#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::cohort {

Stage check_stage();
Stage design_stage();
Stage regions_stage();
Stage matrix_stage();
Stage tiles_stage();
Stage profile_stage();
Stage describe_stage();
Stage outliers_stage();
Stage compare_stage();
Stage qc_stage();

inline constexpr Input kCallsInput = files("calls", "One sample's call stores, from pileup.store");
inline constexpr Input kTilesInput = file("tiles", "From cohort.tiles");
inline constexpr Input kTargetsInput =
    optional_file("targets", "BED of the targets that the call store is restricted to");
inline constexpr Input kBackgroundInput =
    optional_file("background", "What cohort.outliers saved of an earlier cohort");
inline constexpr Parameter kNameParameter = text("sample", nullptr, "The sample's name");
inline constexpr Parameter kSexesParameter =
    text("sexes", "", "Lines of a sample's name, a tab, and female or male");
inline constexpr Parameter kMissingParameter =
    text("missing_list", "", "The tasks that gave nothing, one on each line");

/// A sample is held against at least two others.
inline constexpr std::size_t kMinCohort = 3;

}  // namespace ccsflow::cohort
