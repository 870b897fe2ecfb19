#include "pileup/stages.hpp"

namespace ccsflow::pileup {

CCSFLOW_PLUGIN("Decodes a sample's calls once, and counts them by site and haplotype",
               check_stage(), store_stage(), summary_stage(), count_stage(), export_stage(),
               call_freq_stage(), site_features_stage())

}  // namespace ccsflow::pileup
