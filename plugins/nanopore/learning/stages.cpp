#include "nanopore/learning/stages.hpp"

namespace ccsflow::nanopore {

std::vector<Stage> learning_stages() { return {}; }

}  // namespace ccsflow::nanopore
