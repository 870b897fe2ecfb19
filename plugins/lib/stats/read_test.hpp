#pragma once

// A comparison of two haplotypes in which the read is the unit, since its CpGs are not independent.

#include <array>
#include <span>
#include <vector>

#include "lib/mods/placed_calls.hpp"

namespace ccsflow::bio {

/// One molecule's calls in a region. The parts of a split read are listed with one `molecule`.
struct ReadInRegion {
  std::size_t molecule;
  std::uint8_t haplotype;
  std::span<const PlacedCall> calls;
};

struct ReadTest {
  std::array<std::size_t, 2> reads{};
  /// Positive if haplotype 1 is the more methylated. Over all ways to deal the labels out to these
  /// reads it has mean 0 and variance 1.
  double z = 0;

  /// Two-sided, for a region that was not picked for its difference.
  double p() const;
};

ReadTest test_reads(std::span<const ReadInRegion> reads);

}  // namespace ccsflow::bio
