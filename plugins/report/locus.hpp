#pragma once

#include "lib/mods/call_store.hpp"
#include "report/content.hpp"

namespace ccsflow::report {

/// A region or interval that gets a plot of single reads.
struct Locus {
  bio::Interval interval;
  std::string table;  ///< the id of the table that lists it
  std::string phase_set;

  /// The interval with some flank.
  bio::Interval window() const;
};

/// What page.js needs to draw the locus, in at most about 20 kB.
Json draw_locus(const Locus& locus, const std::vector<bio::PlacedRead>& reads);

}  // namespace ccsflow::report
