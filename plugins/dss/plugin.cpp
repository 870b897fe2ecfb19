#include <array>

#include "common/dmr_tables.hpp"
#include "common/interfaces.hpp"
#include "common/site_windows.hpp"
#include "common/tool_files.hpp"
#include "dss_script.hpp"

namespace ccsflow::dss {
namespace {

using namespace bio;

/// DSS ignores contig names where it filters and joins sites, and knows nothing of phase sets. So
/// the segments are laid end to end on made-up contigs, with gaps that nothing reaches across.
class Layout {
 public:
  Layout(const std::vector<Segment>& segments, std::int64_t span, std::size_t copies)
      : segments_(segments) {
    constexpr std::int64_t kLongestContig = 2'000'000'000;  // R's integers have 32 bits
    const std::int64_t gap = 10'000 + span;
    Place next{1, gap};
    for (std::size_t i = 0; i < copies * segments.size(); ++i) {
      const std::vector<PairedSite>& sites = segments[i % segments.size()].sites;
      const std::int64_t length = sites.back().position - sites.front().position;
      if (next.second + length > kLongestContig) next = {next.first + 1, gap};
      starts_.push_back(next);
      next.second += length + gap;
    }
  }

  void write(const fs::path& path, std::size_t group) const {
    TextWriter out(path);
    for (std::size_t i = 0; i < starts_.size(); ++i) {
      const std::vector<PairedSite>& sites = segments_[i % segments_.size()].sites;
      for (const PairedSite& site : sites) {
        out.print("{}\t{}\t{}\t{}\n", starts_[i].first,
                  starts_[i].second + site.position - sites[0].position, site.total.at(group),
                  site.methylated.at(group));
      }
    }
    out.close();
  }

  /// The segment and true position; nothing for a place in a further copy.
  std::optional<std::pair<std::uint32_t, std::uint32_t>> locate(double contig,
                                                                double position) const {
    const Place place{std::llround(contig), std::llround(position)};
    const auto index =
        static_cast<std::size_t>(std::ranges::upper_bound(starts_, place) - starts_.begin() - 1);
    if (index >= segments_.size()) return std::nullopt;
    return std::pair(static_cast<std::uint32_t>(index),
                     static_cast<std::uint32_t>(place.second - starts_[index].second +
                                                segments_[index].sites[0].position));
  }

 private:
  using Place = std::pair<std::int64_t, std::int64_t>;

  const std::vector<Segment>& segments_;
  std::vector<Place> starts_;
};

template <std::size_t Columns, typename Visit>
void read_answer(const fs::path& file, const Visit& visit) {
  from_tool("DSS", file, [&] {
    for (LineReader lines(file); const auto line = lines.next();) {
      std::array<std::string_view, Columns> fields;
      std::array<double, Columns> numbers{};
      split_fields(*line, fields);
      for (std::size_t i = 0; i < Columns; ++i) {
        // from_chars refuses the subnormal p-values that R prints.
        const std::string field(fields.at(i));
        char* end = nullptr;
        numbers.at(i) = std::strtod(field.c_str(), &end);
        if (field.empty() || *end != '\0') lines.reject_line("this is not a row of numbers");
      }
      visit(numbers);
    }
  });
}

void call(const Context& context) {
  // DSS crashes on fewer sites. Whole copies of the data change none of its means, nor the FDR.
  constexpr std::size_t kLeastSites = 1000;
  const std::vector<Segment> segments = read_paired_sites(
      context.input("group1"), context.input("group2"), context.optional_input("phase_sets"));
  std::size_t testable = 0;
  for (const Segment& segment : segments) testable += testable_sites(segment.sites).size();
  std::vector<SiteTest> sites;
  std::vector<Region> regions;
  if (testable > 0) {
    const fs::path folder = context.scratch();
    const Layout layout(segments, context.integer("span"), (kLeastSites + testable - 1) / testable);
    layout.write(folder / "group1.tsv", 0);
    layout.write(folder / "group2.tsv", 1);
    TextWriter script(folder / "call_dss.R");
    script.write(kScript);
    script.close();
    std::vector<std::string> arguments = {"--vanilla", folder / "call_dss.R", folder,
                                          std::to_string(context.threads())};
    for (const char* name :
         {"span", "p_threshold", "min_length", "min_cpgs", "merge_distance", "min_significant"}) {
      arguments.push_back(context.text(name));
    }
    context.run_tool("dss", arguments);
    read_answer<9>(folder / "sites.tsv", [&](const auto& row) {
      if (const auto place = layout.locate(row[0], row[1])) {
        sites.push_back({place->first,
                         place->second,
                         {row[2], row[3]},
                         {row[4], row[5]},
                         row[6],
                         row[7],
                         row[8]});
      }
    });
    read_answer<7>(folder / "regions.tsv", [&](const auto& row) {
      const auto first = layout.locate(row[0], row[1]);
      if (!first) return;
      regions.push_back({first->first,
                         first->second,
                         first->second + static_cast<std::uint32_t>(row[2] - row[1]),
                         static_cast<std::size_t>(row[3]),
                         {row[4], row[5]},
                         row[6]});
    });
  }
  sort_by_significance(sites);
  context.metric("tested CpGs", testable);
  context.metric("regions", regions.size());
  write_site_table(context.output("dml"), segments, sites);
  write_region_table(context.output("dmr"), segments, std::move(regions));
}

}  // namespace

CCSFLOW_PLUGIN(
    "Allele-specific methylation with Bioconductor's DSS",
    dmr_stage("Test each CpG for a difference between two groups, and join them into regions",
              {"dss"}, call))

}  // namespace ccsflow::dss
