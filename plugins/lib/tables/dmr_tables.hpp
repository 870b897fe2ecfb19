#pragma once

// DSS's two tables, each with a last column for the phase set.

#include "lib/mods/bedmethyl.hpp"

namespace ccsflow::bio {

struct SiteTest {
  std::uint32_t segment = 0;
  std::uint32_t position = 0;
  std::array<double, 2> level{};
  std::array<double, 2> dispersion{};
  double standard_error = 0;
  double p = 0;
  double fdr = 0;

  double statistic() const { return (level[0] - level[1]) / standard_error; }
};

struct Region {
  std::uint32_t segment = 0;
  std::uint32_t first = 0;  ///< the positions of its first and last CpG
  std::uint32_t last = 0;
  std::size_t cpgs = 0;
  std::array<double, 2> level{};
  double area = 0;
};

void sort_by_significance(std::vector<SiteTest>& sites);
void write_site_table(const fs::path& path, const std::vector<Segment>& segments,
                      const std::vector<SiteTest>& sites);
/// Writes the regions in order of falling area.
void write_region_table(const fs::path& path, const std::vector<Segment>& segments,
                        std::vector<Region> regions);

}  // namespace ccsflow::bio
