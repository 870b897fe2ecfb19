#pragma once

// From windows to regions, and from the regions of shuffled labels to false discovery rates.

#include "lib/mods/call_store.hpp"
#include "lib/tables/region_tables.hpp"

namespace ccsflow::dmr {

struct SearchResult {
  std::vector<bio::AlleleRegionRow> regions;  ///< without q
  /// The regions of all the shuffles together.
  std::vector<bio::ChanceRow> chance;
};

SearchResult search_regions(const bio::CallStore& store, std::uint32_t seed, int threads);

/// Sets the q of a whole sample's regions, and sorts them strongest first. A region's q is the
/// smallest share of the regions from some statistic up to its own that shuffles give by chance.
void add_q_values(std::vector<bio::AlleleRegionRow>& regions, std::vector<bio::ChanceRow> chance);

}  // namespace ccsflow::dmr
