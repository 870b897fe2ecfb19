#include "cohort/stages.hpp"

namespace ccsflow::cohort {

CCSFLOW_PLUGIN("Your own regions, outliers, group comparisons and QC across samples", check_stage(),
               design_stage(), regions_stage(), matrix_stage(), tiles_stage(), profile_stage(),
               describe_stage(), outliers_stage(), compare_stage(), qc_stage())

}  // namespace ccsflow::cohort
