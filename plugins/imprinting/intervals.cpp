#include "imprinting/intervals.hpp"

#include "ccsflow/table.hpp"
#include "common/text_file.hpp"

namespace ccsflow::imprinting {
namespace {

using namespace bio;

constexpr std::size_t kAbsent = std::string::npos;

struct Layout {
  std::size_t contig = 0;
  std::size_t start = 1;
  std::size_t end = 2;
  std::size_t name = 3;
  std::size_t origin = kAbsent;
};

std::optional<Layout> heading_layout(const TableLine& line) {
  const auto column = [&](std::initializer_list<std::string_view> titles) {
    for (std::size_t i = 0; i < line.cells.size(); ++i) {
      const std::string title =
          folded(std::string_view(line.cells[i]).substr(line.cells[i].starts_with('#') ? 1 : 0));
      if (std::ranges::find(titles, title) != titles.end()) return i;
    }
    return kAbsent;
  };
  const Layout layout{column({"chromosome", "chrom", "chr", "contig"}),
                      column({"start", "chromstart"}), column({"end", "chromend", "stop"}),
                      column({"name", "cpg_label", "gene"}),
                      column({"origin", "methylated_allele"})};
  return layout.contig == kAbsent || layout.start == kAbsent || layout.end == kAbsent
             ? std::nullopt
             : std::optional(layout);
}

std::optional<Interval> parse_interval(const TableLine& line, const Layout& layout) {
  const auto cell = [&](std::size_t column) {
    std::string text =
        column < line.cells.size() && !line.cells[column].empty() ? line.cells[column] : ".";
    std::ranges::replace_if(
        text, [](char c) { return c == '\t' || c == '\n' || c == '\r'; }, ' ');
    return text;
  };
  const auto start = parse_number<std::int64_t>(cell(layout.start));
  const auto end = parse_number<std::int64_t>(cell(layout.end));
  if (!start || !end) return std::nullopt;
  return Interval{cell(layout.contig), *start - (layout.origin == kAbsent ? 0 : 1), *end,
                  cell(layout.name), cell(layout.origin)};
}

/// Nothing if no line makes sense with this delimiter.
std::vector<Interval> parse_intervals(const std::vector<TableLine>& lines, const fs::path& file) {
  // Lines above a heading are a title. Without a heading, every line must be an interval or a
  // comment.
  const auto heading = std::ranges::find_if(
      lines, [](const TableLine& line) { return heading_layout(line).has_value(); });
  const Layout layout = heading == lines.end() ? Layout{} : heading_layout(*heading).value();
  std::vector<Interval> intervals;
  std::optional<std::size_t> bad_line;
  for (auto line = heading == lines.end() ? lines.begin() : heading; line != lines.end(); ++line) {
    const std::string& first = line->cells[0];
    if (first.starts_with('#') || first.starts_with("track") || first.starts_with("browser") ||
        heading_layout(*line)) {
      continue;
    }
    const auto interval = parse_interval(*line, layout);
    if (interval && interval->start >= 0 && interval->start < interval->end) {
      intervals.push_back(*interval);
    } else if (!bad_line) {
      bad_line = line->number;
    }
  }
  if (bad_line && (!intervals.empty() || heading != lines.end())) {
    reject(fmt::format("{}:{}", file.string(), *bad_line),
           "expected a contig, and a start and a later end as plain whole numbers");
  }
  return intervals;
}

}  // namespace

std::vector<Interval> read_intervals(const fs::path& file) {
  constexpr std::size_t kLargest = 256U << 20U;
  std::string text;
  for (LineReader lines(file); const auto line = lines.next();) {
    if (text.append(*line).append(1, '\n').size() > kLargest) {
      reject(file, "it is over the limit of 256 MB");
    }
  }
  for (const char delimiter : kDelimiters) {
    std::vector<Interval> intervals = parse_intervals(split_table(text, delimiter, file), file);
    if (!intervals.empty()) return intervals;
  }
  reject(file, "it holds no intervals: expected lines of contig, start and end");
}

}  // namespace ccsflow::imprinting
