#include "report/sections.hpp"

#include <algorithm>
#include <cmath>

#include "lib/genome/intervals.hpp"
#include "lib/stats/statistics.hpp"
#include "lib/tables/evaluation_tables.hpp"
#include "lib/tables/origin_tables.hpp"
#include "report/read_qc.hpp"

namespace ccsflow::report {
namespace {

using namespace bio;

/// A violin with its box, whiskers and points, at x = `place`.
void add_violin(Plot& plot, std::size_t place, std::vector<double> values) {
  using Style = Series::Style;
  constexpr int kSteps = 40;
  constexpr std::size_t kMostDots = 300;
  if (values.empty()) return;
  const auto x = static_cast<double>(place);
  Series dots{"", {}, Style::kDots, place};
  for (std::size_t i = 0; i < values.size() && values.size() <= kMostDots; ++i) {
    dots.points.push_back(
        {x + 0.4 * (std::fmod(0.618 * static_cast<double>(i) + 0.5, 1) - 0.5), values[i]});
  }
  std::ranges::sort(values);
  std::vector<Point> densities;
  double peak = 0;
  for (int step = 0; step <= kSteps; ++step) {
    const double y = std::lerp(values.front(), values.back(), static_cast<double>(step) / kSteps);
    double density = 0;
    for (const double value : values) density += std::exp(-std::pow((y - value) / 0.05, 2) / 2);
    densities.push_back({density, y});
    peak = std::max(peak, density);
  }
  Series outline{"", {}, Style::kArea, place};
  for (const double side : {-0.4, 0.4}) {
    for (const auto& [density, y] : densities) {
      outline.points.push_back({x + side * density / peak, y});
    }
    std::ranges::reverse(densities);
  }
  const double low = quantile(values, 0.25);
  const double median = quantile(values, 0.5);
  const double high = quantile(values, 0.75);
  const double lowest = *std::ranges::lower_bound(values, low - 1.5 * (high - low));
  const double highest = *std::prev(std::ranges::upper_bound(values, high + 1.5 * (high - low)));
  plot.series.insert(plot.series.end(), {outline, dots});
  const double left = x - 0.07;
  const double right = x + 0.07;
  for (const std::vector<Point>& line : std::initializer_list<std::vector<Point>>{
           {{left, low}, {right, low}, {right, high}, {left, high}, {left, low}},
           {{left, median}, {right, median}},
           {{x, lowest}, {x, low}},
           {{x, high}, {x, highest}}}) {
    plot.series.push_back({"", line, Style::kLine, 6});
  }
}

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

std::optional<HeadingTable> optional_table(const Context& context, const char* input) {
  const auto file = context.optional_input(input);
  return file ? std::optional(HeadingTable(*file)) : std::nullopt;
}

std::optional<Section> regions_section(const Context& context) {
  const auto table = optional_table(context, "dmrs");
  if (!table) return std::nullopt;
  const double fdr = context.number("fdr");
  Section section("Allele-specific regions",
                  fmt::format("A region is confident if q is at most {}. Its p and q take the read "
                              "as the unit, and allow for the search that found it.",
                              fdr));
  const auto confident = std::ranges::count_if(
      table->rows(), [&](const auto& row) { return table->number(row, "q") <= fdr; });
  section.figure("confident regions", std::to_string(confident));
  section.figure("found by the paper's method", std::to_string(table->rows().size()));
  section.table("dmrs", "Regions, strongest first", *table,
                {"chrom", "start", "end", "cpgs", "hp1_methylation", "hp2_methylation",
                 "difference", "hp1_reads", "hp2_reads", "phase_set", "p", "q"});
  return section;
}

std::optional<Section> imprinting_section(const Context& context) {
  const auto table = optional_table(context, "imprinting");
  if (!table) return std::nullopt;
  Section section("Imprinted intervals",
                  "Well-characterized intervals were reported by at least two studies. The origin "
                  "is the parent whose copy is expected to be methylated.");
  std::array<std::vector<double>, 2> differences;
  std::map<std::string, int> statuses;
  for (const auto& row : table->rows()) {
    ++statuses[table->text(row, "status")];
    const double difference = table->number(row, "difference");
    if (std::isnan(difference)) continue;
    differences.at(table->text(row, "class") == "other" ? 1 : 0).push_back(difference);
  }
  for (const auto& [status, count] : statuses) section.figure(status, std::to_string(count));
  Plot plot{"Difference between the haplotypes",
            {.label = "",
             .categories = {fmt::format("Well-characterized ({})", differences[0].size()),
                            fmt::format("Other ({})", differences[1].size())}},
            {"Methylation difference", Point{0, 1}},
            {}};
  for (const std::size_t place : {0U, 1U}) add_violin(plot, place, differences.at(place));
  section.plot(plot);
  if (const auto summary = optional_table(context, "imprinting_summary")) {
    section.table("imprinting_summary", "By class", *summary,
                  {"class", "intervals", "measured", "lower_quartile", "median_difference",
                   "upper_quartile", "share_over_half"});
  }
  section.table("imprinting", "Intervals", *table,
                {"name", "chrom", "start", "end", "origin", "status", "hp1_methylation",
                 "hp2_methylation", "difference", "hp1_reads", "hp2_reads", "all_methylation",
                 "phase_set", "dmr_distance", "class"});
  return section;
}

std::optional<Section> phasing_section(const Context& context, const std::string& tagged_share) {
  const auto table = input_table<OriginRow>(context, "origin");
  if (!table) return std::nullopt;
  Histogram lengths;
  double phased = 0;
  double labelled = 0;
  for (const OriginRow& row : *table) {
    const std::int64_t length = row.end - row.start;
    ++lengths[length];
    phased += static_cast<double>(length);
    labelled += row.hp1 == "." ? 0 : static_cast<double>(length);
  }
  Section section("Phasing and parent of origin",
                  "Haplotypes 1 and 2 mean something only inside one phase set.");
  section.figure("of mapped reads tagged", tagged_share);
  section.figure("phase sets", std::to_string(table->size()));
  section.figure("phase-block N50", bases_text(length_at_share(lengths, 0.5)));
  section.figure("in phase sets", bases_text(phased));
  section.figure("of that has a parent", percent(labelled, phased));
  Series curve{"", {}};
  for (int share = 1; share <= 100; ++share) {
    curve.points.push_back({1.0 * share, length_at_share(lengths, share / 100.0)});
  }
  if (table->size() > 1) {
    section.plot({"Phase-block lengths",
                  {"Percent of phased bases"},
                  {"In blocks at least this long"},
                  {curve}});
  }
  section.table("origin", "Phase sets", *table);
  return section;
}

std::optional<Section> evaluation_section(const Context& context) {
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
