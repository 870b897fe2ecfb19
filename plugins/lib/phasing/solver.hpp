#pragma once

#include "lib/phasing/fragment.hpp"

namespace ccsflow::bio {

struct SitePhase {
  bool phased = false;
  bool swapped = false;     ///< haplotype 1 has the site's second base
  std::uint32_t block = 0;  ///< the first site of its block
};

/// Finds the two haplotypes under which the fragments are most likely, each fragment coming from
/// either with equal chance. Sites whose alleles do not follow the haplotypes are left unphased,
/// and a block ends wherever the reads do not clearly favour one way of joining its sides.
std::vector<SitePhase> solve_phase(std::size_t site_count, const std::vector<Fragment>& fragments);

}  // namespace ccsflow::bio
