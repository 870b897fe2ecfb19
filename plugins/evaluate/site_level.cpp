#include <algorithm>

#include "evaluate/frequencies.hpp"
#include "evaluate/stages.hpp"
#include "evaluate/strata.hpp"
#include "lib/stage/interfaces.hpp"
#include "lib/stats/statistics.hpp"
#include "lib/tables/heading_table.hpp"

namespace ccsflow::evaluate {
namespace {

using namespace bio;

constexpr std::array kSiteFigures = {"sites", "pearson", "r2", "spearman", "rmse"};
using SiteFigures = std::array<double, kSiteFigures.size()>;

TextWriter site_table(const Context& context) {
  TextWriter out(context.output("site_level"));
  out.print("region\tmode\tcoverage\t{}\n", fmt::join(kSiteFigures, "\t"));
  return out;
}

void write_figures(TextWriter& out, const std::string& label, const SiteFigures& figures) {
  out.print("{}\t{:.0f}", label, figures[0]);
  for (const double figure : std::span(figures).subspan(1)) out.print("\t{}", decimal(figure));
  out.write("\n");
}

void evaluate_sites(const Context& context) {
  const Reference reference(context.input("reference"), context.scratch());
  const Strata strata(context);
  const std::int64_t least = context.integer("min_coverage");
  Pairs pairs;
  std::vector<std::uint32_t> members;
  {
    const Frequencies truth = Frequencies::truth_of(context, reference);
    const Frequencies calls(context.input("calls"), reference);
    for (int i = 0; i < reference.contig_count(); ++i) {
      const std::string contig = reference.contig_name(i);
      const std::span<const Frequency> others = truth.on(contig);
      auto other = others.begin();
      for (const Frequency& own : calls.on(contig)) {
        while (other != others.end() && other->position < own.position) ++other;
        if (other == others.end()) break;
        if (other->position != own.position || own.total < least || other->total < least) continue;
        pairs.push_back({own.level, other->level});
        members.push_back(static_cast<std::uint32_t>(strata.at(contig, own.position).to_ulong()));
      }
    }
  }
  TextWriter out = site_table(context);
  for (std::size_t stratum = 0; stratum < strata.names().size(); ++stratum) {
    Pairs here;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (Strata::Members(members[i])[stratum]) here.push_back(pairs[i]);
    }
    const double r = pearson(here);
    write_figures(
        out,
        fmt::format("{}\t{}\t{}", strata.names()[stratum], context.text("mode"),
                    context.text("coverage")),
        {static_cast<double>(here.size()), r, r * r, spearman(here), root_mean_square_error(here)});
  }
  out.close();
}

void average(const Context& context) {
  std::map<std::tuple<std::string, std::string, double>, std::vector<SiteFigures>> repeats;
  for (const fs::path& file : context.inputs("site_level")) {
    const HeadingTable table(file);
    for (const auto& row : table.rows()) {
      SiteFigures& figures = repeats[{table.text(row, "region"), table.text(row, "mode"),
                                      table.number(row, "coverage")}]
                                 .emplace_back();
      std::ranges::transform(kSiteFigures, figures.begin(),
                             [&](const char* name) { return table.number(row, name); });
    }
  }
  TextWriter out = site_table(context);
  for (const auto& [key, all] : repeats) {
    SiteFigures mean{};
    for (const SiteFigures& figures : all) {
      for (std::size_t i = 0; i < mean.size(); ++i) {
        mean.at(i) += figures.at(i) / static_cast<double>(all.size());
      }
    }
    const auto& [region, mode, coverage] = key;
    write_figures(out, fmt::format("{}\t{}\t{}", region, mode, coverage), mean);
  }
  out.close();
}

constexpr Output kSiteLevelOutput{"site_level", "site_level.tsv", "Correlations and RMSE"};

}  // namespace

Stage sites_stage() {
  return {.name = "sites",
          .help = "Compare two sets of frequencies at the CpGs that both cover",
          .inputs = {file("calls", "Frequencies, in any of the truth's formats"), kTruthInput,
                     kReferenceInput, kRegionsInput},
          .parameters = {kLeastCoverageParameter, text("mode", ".", "A label for the rows"),
                         number("coverage", "0", "Another", "0")},
          .outputs = {kSiteLevelOutput},
          .run = evaluate_sites};
}

Stage average_stage() {
  return {.name = "average",
          .help = "Join the tables of the stage 'sites', averaging the rows with equal labels",
          .inputs = {files("site_level", "Those tables")},
          .outputs = {kSiteLevelOutput},
          .run = average};
}

}  // namespace ccsflow::evaluate
