#pragma once

// DSS's two tables, each with a last column for the phase set.

#include "lib/mods/paired_sites.hpp"
#include "lib/tables/typed_table.hpp"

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

/// A row of DSS's callDMR table.
struct DssRegionRow {
  std::string chrom{};
  std::int64_t start = 0;
  std::int64_t last = 0;  ///< the position of the last CpG
  std::int64_t length = 0;
  std::int64_t cpgs = 0;
  double methylation_1 = NAN;
  double methylation_2 = NAN;
  double difference = NAN;
  double area = NAN;
  MaybeInteger phase_set{};

  static Columns<DssRegionRow> columns() {
    using R = DssRegionRow;
    return {{"chr", &R::chrom},
            {"start", &R::start},
            {"end", &R::last},
            {"length", &R::length},
            {"nCG", &R::cpgs},
            {"meanMethy1", &R::methylation_1, "{}"},
            {"meanMethy2", &R::methylation_2, "{}"},
            {"diff.Methy", &R::difference, "{}"},
            {"areaStat", &R::area, "{}"},
            {"phase_set", &R::phase_set}};
  }
};

inline MaybeInteger named_set(std::int64_t phase_set) {
  return phase_set == kNoPhaseSet ? std::nullopt : std::optional(phase_set);
}

void sort_by_significance(std::vector<SiteTest>& sites);
void write_site_table(const fs::path& path, const std::vector<Segment>& segments,
                      const std::vector<SiteTest>& sites);
/// Writes the regions in order of falling area.
void write_region_table(const fs::path& path, const std::vector<Segment>& segments,
                        std::vector<Region> regions);

}  // namespace ccsflow::bio
