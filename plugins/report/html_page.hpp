#pragma once

#include "report/sample_summary.hpp"

namespace ccsflow::report {

struct Page {
  std::string title;
  /// Plain HTML, so that a mail program's preview shows it. The sections are drawn by page.js.
  std::string top;
  Json sections;
  std::string methods{};
};

/// One file of at most 15 MB that loads nothing.
void write_page(const bio::fs::path& path, Page page);

/// Findings first, then the QC verdict, the facts and the notes.
std::string front_html(const Front& front);

}  // namespace ccsflow::report
