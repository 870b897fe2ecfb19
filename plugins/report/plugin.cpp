#include "report/stages.hpp"

namespace ccsflow::report {

CCSFLOW_PLUGIN("The results of a run as pages and figures", sample_stage(), genome_stage(),
               page_stage(), locate_stage(), plot_stage())

}  // namespace ccsflow::report
