#pragma once

// A comparison of two haplotypes in which the read is the unit, since its CpGs are not independent.

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "lib/mods/placed_calls.hpp"

namespace ccsflow::bio {

struct ReadTest {
  std::array<std::int64_t, 2> reads{};
  /// Positive if haplotype 1 is the more methylated. Over all ways to deal the labels out to these
  /// reads it has mean 0 and variance 1.
  double z = 0;

  /// Two-sided, for a region that was not picked for its difference.
  double p() const;
};

/// Both haplotypes of one phase set, over the calls that some reads have.
struct HaplotypeComparison {
  std::array<std::int64_t, 2> cpgs{};
  std::array<std::int64_t, 2> calls{};
  /// The methylated share of the calls; NaN without any.
  std::array<double, 2> levels{};
  ReadTest test{};
};

/// The parts of a split read count as one read.
HaplotypeComparison compare_haplotypes(std::span<const PlacedRead> reads, std::uint32_t phase_set);

/// The phase set whose thinner haplotype has most calls; nothing if no read is tagged.
std::optional<std::uint32_t> best_phase_set(std::span<const PlacedRead> reads);

}  // namespace ccsflow::bio
