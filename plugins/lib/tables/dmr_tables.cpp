#include "lib/tables/dmr_tables.hpp"

#include <algorithm>
#include <cmath>

namespace ccsflow::bio {

void sort_by_significance(std::vector<SiteTest>& sites) {
  std::ranges::sort(sites, {}, [](const SiteTest& site) {
    return std::tie(site.p, site.segment, site.position);
  });
}

void write_site_table(const fs::path& path, const std::vector<Segment>& segments,
                      const std::vector<SiteTest>& sites) {
  TextWriter out(path);
  out.write("chr\tpos\tmu1\tmu2\tdiff\tdiff.se\tstat\tphi1\tphi2\tpval\tfdr\tphase_set\n");
  for (const SiteTest& site : sites) {
    const Segment& segment = segments[site.segment];
    out.print("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", segment.contig, site.position,
              site.level[0], site.level[1], site.level[0] - site.level[1], site.standard_error,
              site.statistic(), site.dispersion[0], site.dispersion[1], site.p, site.fdr,
              segment.phase_set == kNoPhaseSet ? "." : std::to_string(segment.phase_set));
  }
  out.close();
}

void write_region_table(const fs::path& path, const std::vector<Segment>& segments,
                        std::vector<Region> regions) {
  std::ranges::stable_sort(regions, {},
                           [](const Region& region) { return -std::abs(region.area); });
  std::vector<DssRegionRow> rows;
  for (const Region& region : regions) {
    const Segment& segment = segments[region.segment];
    rows.push_back({segment.contig, region.first, region.last, region.last - region.first + 1,
                    static_cast<std::int64_t>(region.cpgs), region.level[0], region.level[1],
                    region.level[0] - region.level[1], region.area, named_set(segment.phase_set)});
  }
  write_table(path, rows);
}

}  // namespace ccsflow::bio
