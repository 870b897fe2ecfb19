#pragma once

#include "lib/tables/typed_table.hpp"

namespace ccsflow::bio {

/// Writes regions in which two sides differ as BED. Browsers and R take a file's first twelve
/// columns for the standard ones, so a table's own columns come after all of those.
class DifferenceBed {
 public:
  /// `names` are the table's columns, of which the first three give the place.
  DifferenceBed(const fs::path& path, std::array<const char*, 2> sides,
                std::span<const std::string> names)
      : out_(path), sides_(sides) {
    out_.print(
        "#chrom\tstart\tend\tname\tscore\tstrand\tthickStart\tthickEnd\titemRgb\tblockCount\tblockS"
        "izes\tblockStarts\t{}\n",
        fmt::join(names.subspan(kPlaceColumns), "\t"));
  }

  /// The row's `difference` is the first side less the second.
  template <typename Row>
  void add(const Row& row, std::span<const std::string> cells) {
    constexpr std::array kColours = {"0,158,115", "199,124,0"};
    constexpr long kMaxScore = 1000;
    const std::size_t higher = row.difference > 0 ? 0 : 1;
    out_.print("{0}\t{1}\t{2}\t{3}_higher\t{4}\t.\t{1}\t{2}\t{5}\t1\t{6}\t0\t{7}\n", row.chrom,
               row.start, row.end, sides_.at(higher),
               std::min(std::lround(kMaxScore * std::abs(row.difference)), kMaxScore),
               kColours.at(higher), row.end - row.start,
               fmt::join(cells.subspan(kPlaceColumns), "\t"));
  }

  void close() { out_.close(); }

 private:
  static constexpr std::size_t kPlaceColumns = 3;

  TextWriter out_;
  std::array<const char*, 2> sides_;
};

}  // namespace ccsflow::bio
