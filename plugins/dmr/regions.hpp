#pragma once

#include "lib/tables/dmr_tables.hpp"

namespace ccsflow::dmr {

struct RegionRules {
  double p_threshold;
  std::int64_t min_length;
  std::int64_t min_cpgs;
  std::int64_t merge_distance;
  double min_significant;
};

inline RegionRules region_rules(const Context& context) {
  return {context.number("p_threshold"), context.integer("min_length"), context.integer("min_cpgs"),
          context.integer("merge_distance"), context.number("min_significant")};
}

/// Joins the significant sites of one segment into regions, as DSS's callDMR does.
std::vector<bio::Region> find_regions(std::span<const bio::SiteTest> sites,
                                      const RegionRules& rules);

}  // namespace ccsflow::dmr
