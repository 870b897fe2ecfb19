#include "report/stages.hpp"

namespace ccsflow::report {

CCSFLOW_PLUGIN("The results of a run as one page", sample_stage(), page_stage())

}  // namespace ccsflow::report
