#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <numeric>

#include "ccsflow/html.hpp"
#include "embedded/kPageScript.hpp"
#include "embedded/kPageStyle.hpp"
#include "report/methods.hpp"
#include "report/sections.hpp"
#include "report/stages.hpp"

namespace ccsflow::report {
namespace {

using namespace bio;

constexpr std::size_t kBudget = 14'000'000;  // the page stays under 15 MB

/// As it stands in a script element, which no text may close.
std::string embedded(const Json& json) {
  return boost::replace_all_copy(to_text(json), "<", "\\u003c");
}

/// Shortens the largest of a tab's lists until it fits. Lists have their best items first, and the
/// page says where one is cut. The plots go last.
void fit_into(Json& tab, std::size_t budget) {
  tab["all_loci"] = tab["loci"].size();
  std::vector<Json*> lists{&tab["loci"]};
  for (Json& section : tab["sections"]) {
    for (Json& table : section["tables"]) lists.push_back(&table["rows"]);
  }
  for (const bool with_plots : {false, true}) {
    for (Json& section : tab["sections"]) {
      if (with_plots) lists.push_back(&section["plots"]);
    }
    while (embedded(tab).size() > budget) {
      std::vector<std::size_t> sizes;
      for (const Json* list : lists) sizes.push_back(list->empty() ? 0 : embedded(*list).size());
      const auto largest = std::ranges::max_element(sizes);
      if (*largest <= (with_plots ? 0 : 1000)) break;
      Json& list = *lists[static_cast<std::size_t>(largest - sizes.begin())];
      list.erase(list.begin() + static_cast<std::ptrdiff_t>(list.size() * 3 / 4), list.end());
    }
  }
}

Json comparison_tab(const HeadingTable& table, const std::string& name) {
  Section section("Regions that differ between the groups",
                  "From DSS, with samples as replicates. Methylation 1 is the first group's.");
  section.figure("regions", std::to_string(table.rows().size()));
  std::vector<std::vector<std::string>> rows;
  for (const auto& row : table.rows()) {
    auto& cells = rows.emplace_back(
        HeadingTable::Row{table.text(row, "chr"), table.text(row, "start"),
                          std::to_string(table.integer(row, "end") + 1), table.text(row, "nCG")});
    for (const char* column : {"meanMethy1", "meanMethy2", "diff.Methy", "areaStat"}) {
      cells.push_back(fmt::format("{:.3f}", table.number(row, column)));
    }
  }
  section.table(
      "comparison", "Regions, strongest first",
      {"chrom", "start", "end", "cpgs", "methylation_1", "methylation_2", "difference", "area"},
      rows);
  return {{"name", name}, {"sections", Json::array({section.json()})}, {"loci", Json::array()}};
}

std::string missing_notice(const Context& context) {
  const std::string missing = context.text("missing_list");
  if (missing.empty()) return "";
  return fmt::format(
      "<p id=missing><b>This report is incomplete.</b> A failure kept these tasks from finishing, "
      "and it has nothing from them: {}.</p>",
      escape_html(boost::replace_all_copy(missing, "\n", "; ")));
}

void page(const Context& context) {
  const std::vector<fs::path> samples = context.inputs("samples");
  const auto comparison = optional_table(context, "comparison");
  const std::size_t share = kBudget / (samples.size() + (comparison ? 1 : 0));
  Json tabs = Json::array();
  std::set<std::string> callers;
  for (const fs::path& file : samples) {
    Json sample = Json::parse(std::ifstream(file), nullptr, false);
    if (!sample.contains("callers")) reject(file, "it is not from the stage report.sample");
    callers.merge(sample["callers"].get<std::set<std::string>>());
    fit_into(tabs.emplace_back(std::move(sample)), share);
  }
  if (comparison) {
    fit_into(tabs.emplace_back(comparison_tab(*comparison, context.text("comparison_name"))),
             share);
  }
  TextWriter out(context.output("html"));
  out.print(
      "<!doctype html>\n<html lang=en><meta charset=utf-8>"
      "<meta name=viewport content='width=device-width'><title>{0}: methylation report</title>\n"
      "<style>{1}</style>\n<header><h1>{0} <small>methylation "
      "report</small></h1><nav></nav></header>"
      "{5}<main></main>\n<section><h2>Methods</h2><p id=methods>{2}</p></section>\n"
      "<script id=data type=application/json>{3}</script>\n<script>{4}</script></html>\n",
      escape_html(context.text("title")), kPageStyle, escape_html(methods_of(context, callers)),
      embedded(tabs), kPageScript, missing_notice(context));
  out.close();
}

}  // namespace

Stage page_stage() {
  return {.name = "page",
          .help = "Write a run's results as one HTML file that opens offline",
          .inputs = {files("samples", "From the stage 'sample'"),
                     optional_file("comparison", "The callDMR table of two groups")},
          .parameters = {text("title", "ccsflow", "The run's name"),
                         text("comparison_name", "groups", "The comparison's name"),
                         number("fdr", "0.05", "That of the confident regions", "0", "1"),
                         text("method_list", "", "The stages' methods sentences, one on each line"),
                         text("missing_list", "", "The tasks that gave nothing, one on each line"),
                         text("version_list", "", "The programs, each with a tab and its version")},
          .outputs = {{"html", "report.html", "At most 15 MB"}},
          .run = page};
}

}  // namespace ccsflow::report
