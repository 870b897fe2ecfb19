#include "nanopore/stages.hpp"

namespace ccsflow::nanopore {

CCSFLOW_PLUGIN("Methylation from nanopore signal", inspect_stage(), call_stage(), index_stage())

}  // namespace ccsflow::nanopore
