#pragma once

#include "lib/mods/paired_sites.hpp"
#include "lib/tables/dmr_tables.hpp"

namespace ccsflow::dmr {

/// DSS's smoothed Wald test for one sample per group. Smoothing stays inside each segment, while
/// the means that it shrinks towards are those of the whole genome.
class WaldTest {
 public:
  /// Drops the sites that have too few calls around them, and fits the rest.
  WaldTest(std::vector<bio::Segment> segments, std::uint32_t span, int threads);

  const std::vector<bio::Segment>& segments() const { return segments_; }
  /// One entry for each site of the segment, with `fdr` left unset.
  std::vector<bio::SiteTest> test(std::size_t segment) const;

 private:
  struct Group {
    std::vector<std::vector<double>> dispersions;  ///< by segment and site
    double mean_weight = 0;
    double mean_level = 0;
  };

  void fit(std::size_t group, int threads);
  void add_group(std::size_t segment, std::size_t group, std::vector<bio::SiteTest>& tests) const;

  std::vector<bio::Segment> segments_;
  std::uint32_t reach_;
  std::array<Group, 2> groups_;
};

}  // namespace ccsflow::dmr
