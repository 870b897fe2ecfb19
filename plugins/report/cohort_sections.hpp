#pragma once

// The sections that come from comparing samples.

#include "lib/tables/cohort_tables.hpp"
#include "report/sample_summary.hpp"

namespace ccsflow::report {

/// The rows of one sample, or of all. Adds the conclusion to the front.
Section outliers_section(const std::vector<bio::OutlierRow>& rows, bool of_one_sample,
                         Front& front);
/// These are left out if the stage's inputs are.
std::optional<Section> groups_section(const Context& context, Front& front);
std::optional<Section> dss_groups_section(const Context& context, Front& front);
std::optional<Section> cohort_qc_section(const Context& context, Front& front);

}  // namespace ccsflow::report
