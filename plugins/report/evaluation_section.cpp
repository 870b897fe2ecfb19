#include "lib/tables/evaluation_tables.hpp"
#include "report/sections.hpp"

namespace ccsflow::report {
namespace {

using namespace bio;

Plot against_coverage(const std::vector<SiteLevelRow>& rows, double SiteLevelRow::*figure,
                      const std::string& title) {
  std::map<std::string, std::vector<Point>> modes;
  for (const SiteLevelRow& row : rows) {
    if (row.region == "genome") modes[row.mode].push_back({row.coverage, row.*figure});
  }
  Plot plot{title + " with the truth", {"Coverage"}, {title}, {}};
  for (const auto& [mode, points] : modes) plot.series.push_back({mode, points});
  return plot;
}

}  // namespace

std::optional<Section> evaluation_section(Sample& sample) {
  const Context& context = sample.context;
  const auto sites = input_table<SiteLevelRow>(context, "site_level");
  if (!sites) return std::nullopt;
  Section section("Evaluation");
  section.plot(against_coverage(*sites, &SiteLevelRow::pearson, "Pearson correlation"));
  section.plot(against_coverage(*sites, &SiteLevelRow::rmse, "RMSE"));
  if (const auto table = input_table<DistanceRow>(context, "distances")) {
    Plot plot{"Distance to the other set's nearest region",
              {.label = "", .categories = {"Overlap", "1 kb", "10 kb", "100 kb"}},
              {"Share of regions within", Point{0, 1}},
              {}};
    for (const DistanceRow& row : *table) {
      plot.series.push_back({row.set,
                             {{0, row.overlapping},
                              {1, row.within_1kb},
                              {2, row.within_10kb},
                              {3, row.within_100kb}}});
    }
    section.plot(plot);
  }
  if (const auto table = input_table<ReadLevelRow>(context, "read_level")) {
    section.table("read_level", "Single calls at high-confidence sites", *table);
  }
  section.table("site_level", "Site frequencies", *sites);
  if (const auto table = input_table<CpgCoverageRow>(context, "cpgs")) {
    section.table("cpgs", "CpGs covered and phased", *table);
  }
  return section;
}

}  // namespace ccsflow::report
