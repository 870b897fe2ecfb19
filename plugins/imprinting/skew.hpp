#pragma once

// The skew of X inactivation, from molecules over islands that the inactive X has methylated.
//
// A methylated molecule of haplotype 1, or an unmethylated one of haplotype 2, comes from a cell
// that silenced haplotype 1. With a skew s, a share s or 1 - s of an island's molecules vote that
// way, by which haplotype is called 1 there. That is unknown, changes between phase sets, and
// inside one only by a switch error. So it is the hidden state of a Markov chain along the islands,
// and is summed out. Unlike a mean of absolute differences, this does not drift above 0.5 on thin
// phase sets.

#include "lib/tables/sex_table.hpp"

namespace ccsflow::imprinting {

struct IslandVotes {
  std::int64_t position;
  /// Equal for the islands of one phase set, which come together and in order.
  std::size_t phase_set;
  int methylated = 0;
  /// The molecules which say that haplotype 1, or 2, is the inactive one.
  std::array<int, 2> votes{};
};

bio::SkewRow estimate_skew(const std::vector<IslandVotes>& islands);

}  // namespace ccsflow::imprinting
