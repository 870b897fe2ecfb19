#include "report/html_page.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "ccsflow/html.hpp"
#include "embedded/kPageScript.hpp"
#include "embedded/kPageStyle.hpp"

namespace ccsflow::report {
namespace {

/// As it stands in a script element, which no text may close.
std::string embedded(const Json& json) {
  return boost::replace_all_copy(to_text(json), "<", "\\u003c");
}

/// Shortens the largest list until all fit. Lists have their most important items first, and the
/// page says where one is cut.
void fit_into(Json& sections, std::size_t budget) {
  std::vector<Json*> lists;
  for (Json& section : sections) {
    section["all_loci"] = section["loci"].size();
    lists.push_back(&section["loci"]);
    for (Json& table : section["tables"]) lists.push_back(&table["rows"]);
  }
  std::vector<std::size_t> sizes;
  for (const Json* list : lists) sizes.push_back(embedded(*list).size());
  for (std::size_t total = embedded(sections).size(); total > budget && !lists.empty();) {
    const auto largest = std::ranges::max_element(sizes);
    Json& list = *lists[static_cast<std::size_t>(largest - sizes.begin())];
    if (list.empty()) break;
    list.erase(list.begin() + static_cast<std::ptrdiff_t>(list.size() * 3 / 4), list.end());
    const std::size_t before = std::exchange(*largest, embedded(list).size());
    total -= before - *largest;
  }
}

std::string paragraphs(const std::vector<std::string>& texts, const char* style) {
  std::string html;
  for (const std::string& text : texts) {
    html += fmt::format("<p class={}>{}</p>", style, escape_html(text));
  }
  return html;
}

}  // namespace

std::string front_html(const Front& front) {
  std::string html = "<section id=front><h2>Findings</h2>";
  html += paragraphs(front.findings, "finding");
  html += paragraphs(front.conclusions, "conclusion");
  if (front.findings.empty() && front.conclusions.empty()) {
    html += "<p>This run measured methylation, and tested nothing.</p>";
  }
  html +=
      "<h2>Quality</h2>" + paragraphs({front.qc}, front.passed_qc ? "good" : "warning") + "<dl>";
  for (const auto& [label, value] : front.facts) {
    html += fmt::format("<dt>{}<dd>{}", escape_html(label), escape_html(value));
  }
  return html + "</dl>" + paragraphs(front.notes, "note") + "</section>";
}

void write_page(const bio::fs::path& path, Page page) {
  constexpr std::size_t kBudget = 14'000'000;
  fit_into(page.sections, kBudget - std::min(page.top.size(), kBudget));
  bio::TextWriter out(path);
  out.print(
      "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport "
      "content='width=device-width'><title>{0}</title>\n"
      "<style>{1}</style>\n<header><h1>{0}</h1></header>\n{2}\n<main></main>\n",
      escape_html(page.title), kPageStyle, page.top);
  if (!page.methods.empty()) {
    out.print("<section><h2>Methods</h2><p id=methods>{}</p></section>\n",
              escape_html(page.methods));
  }
  out.print("<script id=data type=application/json>{}</script>\n<script>{}</script></html>\n",
            embedded(page.sections), kPageScript);
  out.close();
}

}  // namespace ccsflow::report
