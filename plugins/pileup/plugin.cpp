#include "pileup/stages.hpp"

namespace ccsflow::ccsmeth {

CCSFLOW_PLUGIN("Counts calls", call_freq_stage(), site_features_stage())

}  // namespace ccsflow::ccsmeth
