#include "targets/stages.hpp"

namespace ccsflow::targets {

CCSFLOW_PLUGIN("Restricting a run to a panel or a locus", classify_stage(), check_stage(),
               prepare_stage(), find_index_stage(), fetch_stage(), select_stage(), variants_stage(),
               depth_stage())

}  // namespace ccsflow::targets
