#pragma once

#include "lib/mods/call_store.hpp"

namespace ccsflow::bio {

/// The depth of some contigs, where they have reads.
struct Depth {
  Histogram windows{};

  void add(const StoredContig& contig) {
    for (const auto& [depth, count] : contig.depths) windows[depth] += count;
  }
  double covered_bases() const;
  double aligned_bases() const;
  /// The mean of the middle half of the windows, which gaps and collapsed repeats do not move.
  /// NaN without reads.
  double typical() const;
};

/// Of all contigs but X, Y and the mitochondrion.
Depth autosomal_depth(const CallStore& store);

}  // namespace ccsflow::bio
