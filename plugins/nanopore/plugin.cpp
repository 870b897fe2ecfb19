#include "nanopore/stages.hpp"

namespace ccsflow::nanopore {

CCSFLOW_PLUGIN("Methylation from nanopore signal", call_stage(), index_stage())

}  // namespace ccsflow::nanopore
