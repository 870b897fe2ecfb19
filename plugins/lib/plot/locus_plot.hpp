#pragma once

// Single molecules at one locus, for one sample or several on a common axis.

#include "lib/annotation/annotation.hpp"
#include "lib/mods/placed_calls.hpp"
#include "lib/tables/origin_tables.hpp"

namespace ccsflow::bio {

struct LocusTrack {
  std::string sample;  ///< may be empty
  /// With only their calls in the plot's window.
  std::vector<PlacedRead> reads;
  /// The set whose haplotypes are drawn apart. Reads of any other are drawn with the untagged ones.
  MaybeInteger phase_set;
  /// The parent of each haplotype, if known.
  std::array<std::string, 2> parents{};

  void name_parents(const std::vector<OriginRow>& origins, std::string_view contig);
};

struct LocusPlot {
  std::string title;
  /// Shaded. Reads are sorted by their methylation here.
  Interval focus;
  std::vector<LocusTrack> tracks{};

  /// The focus with some flank.
  Interval window() const;
};

std::string to_svg(const LocusPlot& plot, const Annotation& annotation);

}  // namespace ccsflow::bio
