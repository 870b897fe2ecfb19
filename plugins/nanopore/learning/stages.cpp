#include "nanopore/learning/stages.hpp"

namespace ccsflow::nanopore {

std::vector<Stage> learning_stages() { return {amortize_stage(), select_stage()}; }

}  // namespace ccsflow::nanopore
