#include "nanopore/learning/stages.hpp"
#include "nanopore/stages.hpp"

namespace ccsflow::nanopore {
namespace {

std::vector<Stage> all_stages() {
  std::vector<Stage> stages{inspect_stage(), call_stage(), index_stage(), train_stage(),
                            simulate_stage()};
  for (Stage& stage : learning_stages()) stages.push_back(std::move(stage));
  return stages;
}

}  // namespace

CCSFLOW_PLUGIN("Methylation from nanopore signal", all_stages())

}  // namespace ccsflow::nanopore
