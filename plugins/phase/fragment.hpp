#pragma once

#include "lib/hts/alignment.hpp"
#include "lib/hts/vcf.hpp"

namespace ccsflow::phase {

/// A read's evidence at one heterozygous site.
struct Vote {
  std::uint32_t site;
  float log_odds;  ///< for the site's first base against its second
};

/// A read's votes, in order of site.
using Fragment = std::vector<Vote>;

Fragment fragment_of(const bio::AlignedRead& read, std::string_view contig,
                     const std::vector<bio::HetSite>& sites);

/// Reads that may be misplaced neither phase nor are tagged.
inline bool is_well_placed(const bam1_t& read) {
  constexpr int kLeastMapq = 20;
  return bio::is_evidence(read) && read.core.qual >= kLeastMapq;
}

}  // namespace ccsflow::phase
