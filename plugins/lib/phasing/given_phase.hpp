#pragma once

// Which of the phasing that a VCF came with is worth keeping. Short-read callers such as GATK and
// DRAGEN phase neighbouring SNVs, and such sets would cut the reads' haplotypes into scraps. So a
// set is kept only if it holds most of the sites in its span, and is either as long as a long read
// or one of many that together cover their contig.

#include "lib/hts/vcf.hpp"

namespace ccsflow::bio {

struct GivenPhase {
  std::size_t kept = 0;  ///< sites in sets that are worth keeping
  std::size_t open = 0;  ///< sites in stretches that those sets leave for the reads to phase
};

GivenPhase judge_given_phase(const HetSites& given);

/// Puts the sets worth keeping into `found`, the same sites as phased from the reads. What was
/// found stays only in the open stretches, in sets of its own.
void keep_given_phase(const HetSites& given, HetSites& found);

}  // namespace ccsflow::bio
