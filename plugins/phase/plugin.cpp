#include "common/interfaces.hpp"
#include "phase/stages.hpp"

namespace ccsflow::phase {

CCSFLOW_PLUGIN("Read-based phasing and haplotagging",
               bio::phase_stage("Phase heterozygous SNVs from the reads that link them", {},
                                phase_variants),
               bio::haplotag_stage("Tag reads with their haplotype and phase set", {}, haplotag))

}  // namespace ccsflow::phase
