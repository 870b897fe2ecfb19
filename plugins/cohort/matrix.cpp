// The samples' tables of regions as one matrix.

#include "cohort/cohort.hpp"
#include "cohort/stages.hpp"
#include "lib/base/quoted_cell.hpp"
#include "lib/base/typed_text.hpp"

namespace ccsflow::cohort {
namespace {

/// The columns of OwnRegionRow that describe the region. The methylation comes next.
constexpr std::size_t kRegionColumns = 7;
constexpr std::size_t kDistanceColumn = 5;

/// Reads a table a few rows at a time, and keeps no file open between them.
class TableCursor {
 public:
  using Cells = std::array<std::string_view, kRegionColumns + 1>;

  explicit TableCursor(fs::path path) : path_(std::move(path)) {
    const std::vector<std::string> names = column_names(OwnRegionRow::columns());
    const std::size_t rows = read(1, [&](std::size_t, const Cells& cells) {
      expect(std::equal(cells.begin(), cells.end(), names.begin()));
    });
    expect(rows == 1);
  }

  /// Returns how many rows it visited.
  template <typename Visit>
  std::size_t read(std::size_t max_rows, const Visit& visit) {
    std::ifstream in(path_, std::ios::binary);
    expect(in.seekg(offset_).good());
    std::size_t row = 0;
    Cells cells;
    for (std::string line; row < max_rows && std::getline(in, line); ++row) {
      offset_ += std::ssize(line) + 1;
      expect(split_fields(line, cells) == cells.size());
      visit(row, cells);
    }
    return row;
  }

  void expect(bool fits) const {
    if (!fits) {
      reject(path_, "it is not from cohort.regions, or not of the same regions as the rest");
    }
  }

 private:
  fs::path path_;
  std::streamoff offset_ = 0;
};

std::string region_cells(const TableCursor::Cells& cells) {
  std::vector<std::string> own;
  for (std::size_t i = 0; i < kRegionColumns; ++i) {
    own.push_back(i == kDistanceColumn && cells[i] == "." ? "NA" : quoted_cell(cells[i]));
  }
  return fmt::to_string(fmt::join(own, "\t"));
}

void write_matrix(const Context& context) {
  constexpr std::size_t kRowsAtOnce = 10'000;
  const std::vector<fs::path> files = context.inputs("tables");
  const std::vector<std::string> samples = lines_of(context.text("sample_list"));
  if (samples.size() != files.size()) throw Refusal("'sample_list' must name each of 'tables'");
  std::vector<TableCursor> tables(files.begin(), files.end());
  std::vector<std::string> names = column_names(OwnRegionRow::columns());
  names.resize(kRegionColumns);
  std::ranges::transform(samples, std::back_inserter(names), quoted_cell);
  TextWriter out(context.output("matrix"));
  out.print("{}\n", fmt::join(names, "\t"));
  for (bool more = true; more;) {
    std::vector<std::string> lines;
    std::vector<std::string> starts;
    for (TableCursor& table : tables) {
      const std::size_t rows = table.read(kRowsAtOnce, [&](std::size_t row, const auto& cells) {
        if (&table == tables.data()) {
          lines.push_back(region_cells(cells));
          starts.emplace_back(cells[1]);
        }
        table.expect(row < lines.size() && cells[1] == starts[row]);
        lines[row].append(1, '\t').append(cells.back());
      });
      table.expect(rows == lines.size());
    }
    for (const std::string& line : lines) out.print("{}\n", line);
    more = lines.size() == kRowsAtOnce;
  }
  out.close();
  note_missing(context, "The matrix of regions");
}

}  // namespace

Stage matrix_stage() {
  return {
      .name = "matrix",
      .help = "Join the samples' tables of regions into one matrix",
      .inputs = {files("tables", "From cohort.regions")},
      .parameters = {text("sample_list", nullptr, "Their samples, one on each line"),
                     kMissingParameter},
      .outputs = {{"matrix", "regions.methylation.tsv", "A row a region, and a column a sample"}},
      .run = write_matrix};
}

}  // namespace ccsflow::cohort
