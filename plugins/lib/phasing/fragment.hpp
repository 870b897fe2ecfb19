#pragma once

#include "lib/hts/alignment.hpp"
#include "lib/hts/molecule.hpp"
#include "lib/hts/vcf.hpp"

namespace ccsflow::bio {

/// A read's evidence at one heterozygous site.
struct Vote {
  std::uint32_t site;
  float log_odds;  ///< for the site's first base against its second
};

/// Nothing if the base is too poor to count.
std::optional<Vote> vote_of(std::uint32_t site, bool first_base, int quality);

/// A read's votes, in order of site.
using Fragment = std::vector<Vote>;

Fragment fragment_of(const AlignedRead& read, std::string_view contig,
                     const std::vector<HetSite>& sites);

/// Reads that may be misplaced neither phase nor are tagged.
inline bool is_well_placed(const bam1_t& read) {
  constexpr int kMinMapq = 20;
  return is_evidence(read) && read.core.qual >= kMinMapq;
}

/// Whether a read has a say in genotypes and phase. Any other may still be tagged.
inline bool has_a_vote(const bam1_t& read) {
  return !is_duplex_parent(read) && !is_below_hifi(read);
}

}  // namespace ccsflow::bio
