#pragma once

#include "common/dmr_tables.hpp"

namespace ccsflow::dmr {

struct RegionRules {
  double p_threshold;
  std::int64_t min_length;
  std::int64_t min_cpgs;
  std::int64_t merge_distance;
  double min_significant;
};

/// Joins the significant sites of one segment into regions, as DSS's callDMR does.
std::vector<bio::Region> find_regions(std::span<const bio::SiteTest> sites,
                                      const RegionRules& rules);

}  // namespace ccsflow::dmr
