#include "genotypes/stages.hpp"

namespace ccsflow::genotypes {

CCSFLOW_PLUGIN("Whether a sample is one person, and whether its genotypes can be phased",
               count_stage(), compare_stage(), review_stage(), pairs_stage())

}  // namespace ccsflow::genotypes
