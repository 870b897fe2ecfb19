#include "imprinting/stages.hpp"

namespace ccsflow::imprinting {

CCSFLOW_PLUGIN("Imprinted intervals, and the parent that each haplotype came from", choose_stage(),
               report_stage(), check_pedigree_stage(), inherit_stage(), origin_stage())

}  // namespace ccsflow::imprinting
