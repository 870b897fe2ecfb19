#pragma once

#include <cstdint>

#include "lib/hts/record.hpp"

namespace ccsflow::bio {

struct HaplotypeTags {
  std::uint8_t haplotype = 0;  ///< 1 or 2; 0 if the record is on neither
  /// 0 for a record on neither haplotype, and for one without PS, whose tag holds for the whole
  /// contig, as in a trio.
  std::uint32_t phase_set = 0;
  /// The tag names some other haplotype, such as a polyploid's third. Users are told of these.
  bool other_haplotype = false;
};

/// Reads HP and PS, as integers or as text. LongPhase-S's "1-1" and "2-1", the somatic descendants
/// of a haplotype, count as that haplotype. A PS that is a name becomes a number above any
/// position.
HaplotypeTags haplotype_tags(const bam1_t& read, const char* haplotype_tag = "HP");

}  // namespace ccsflow::bio
