#include "nanopore/learning/stages.hpp"

namespace ccsflow::nanopore {

std::vector<Stage> learning_stages() {
  return {amortize_stage(),      select_stage(),        examples_stage(),  train_network_stage(),
          call_network_stage(),  call_combined_stage(), molecules_stage(), fold_stage(),
          score_callers_stage(), plot_callers_stage()};
}

}  // namespace ccsflow::nanopore
