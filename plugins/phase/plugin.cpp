#include "lib/stage/interfaces.hpp"
#include "phase/stages.hpp"

namespace ccsflow::phase {

CCSFLOW_PLUGIN(
    "Read-based phasing and haplotagging",
    bio::with_methods(bio::phase_stage("Phase heterozygous SNVs from the reads that link them", {},
                                       phase_variants),
                      "SNVs were phased from the reads by ccsflow."),
    bio::with_methods(bio::haplotag_stage("Tag reads with their haplotype and phase set", {},
                                          haplotag),
                      "Reads were assigned to haplotypes by ccsflow."))

}  // namespace ccsflow::phase
