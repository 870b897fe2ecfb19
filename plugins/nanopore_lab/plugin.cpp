#include "nanopore_lab/stages.hpp"

namespace ccsflow::nanopore {

CCSFLOW_PLUGIN("Training and comparing callers for nanopore signal", train_stage(),
               simulate_stage(), amortize_stage(), select_stage(), examples_stage(),
               train_network_stage(), call_network_stage(), call_combined_stage(),
               molecules_stage(), fold_stage(), score_callers_stage(), plot_callers_stage())

}  // namespace ccsflow::nanopore
