#pragma once

// From windows that stand out to regions with q-values.
//
// A region's p is that of its best window. Chance gives at most m p regions as good among m tests,
// so Benjamini and Hochberg's rule holds for regions if m counts windows and the rank counts
// regions. Ranking windows instead would let one long true region pay for many false ones.
//
// Windows as dense as islands are few, and are where methylation most often matters. They get half
// of the error rate, and the others the other half: m is twice the tests of the window's own kind.

#include <array>

#include "cohort/tiles.hpp"

namespace ccsflow::cohort {

/// Only windows below this p are part of a region.
inline constexpr double kMaxHitP = 0.01;

struct Hit {
  std::size_t window;
  double p;
  float size;     ///< of the difference in methylation
  int direction;  ///< 1 or -1; 0 goes with either
};

/// How many tests were made in sparse windows, and in dense ones.
using TestCounts = std::array<std::size_t, 2>;

struct HitRegion {
  // Places in the list of hits.
  std::size_t first;
  std::size_t end;
  std::size_t best;

  TileRange tiles;
  double p;
  double q;
};

/// `hits` are in order, and so are the regions.
std::vector<HitRegion> join_hits(const std::vector<Hit>& hits, const Tiles& tiles,
                                 const TestCounts& tests);

}  // namespace ccsflow::cohort
