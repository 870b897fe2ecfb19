#include "imprinting/stages.hpp"

namespace ccsflow::imprinting {

CCSFLOW_PLUGIN("Imprinted intervals, the parent that each haplotype came from, and X inactivation",
               choose_stage(), report_stage(), check_pedigree_stage(), inherit_stage(),
               origin_stage(), sex_stage(), x_inactivation_stage())

}  // namespace ccsflow::imprinting
