#pragma once

#include "lib/phasing/fragment.hpp"

namespace ccsflow::snv {

struct StrandedFragments {
  std::vector<bio::Fragment> fragments;
  std::vector<bool> reverse;  ///< for each fragment
};

/// Finds the heterozygous calls that are recurrent errors. A true allele lies on one haplotype,
/// whereas an error falls on the reads of both. So the calls are phased, and each is judged by a
/// likelihood ratio: that its alleles follow the haplotypes which its reads have by other sites,
/// against that they occur at some rate on each strand whatever the haplotype. Where reads reach no
/// other site the ratio is 1, so an isolated call is never doubted.
std::vector<bool> discordant_sites(const std::vector<hts_pos_t>& positions,
                                   const StrandedFragments& reads);

}  // namespace ccsflow::snv
