#include "evaluate/stages.hpp"

namespace ccsflow::evaluate {

CCSFLOW_PLUGIN("Compares methylation calls with bisulfite or other results", check_stage(),
               reads_stage(), sites_stage(), average_stage(), distances_stage())

}  // namespace ccsflow::evaluate
