#pragma once

#include "lib/hts/record.hpp"

namespace ccsflow::bio {

/// Dorado writes a duplex read together with the two reads that it was made from. All three are one
/// molecule.
inline bool is_duplex_parent(const bam1_t& read) { return integer_tag(read, "dx") == -1; }

/// A PacBio read that its instrument failed, or whose predicted accuracy is under HiFi's 99%.
inline bool is_below_hifi(const bam1_t& read) {
  constexpr double kHifiAccuracy = 0.99;
  const std::uint8_t* accuracy = bam_aux_get(&read, "rq");
  return (accuracy && *accuracy == 'f' && bam_aux2f(accuracy) < kHifiAccuracy) ||
         integer_tag(read, "ff").value_or(0) != 0;
}

}  // namespace ccsflow::bio
