#pragma once

#include <array>

#include "lib/base/text_file.hpp"

namespace ccsflow::bio {

struct SiteRow {
  std::string_view contig;
  std::uint32_t position;  ///< 0-based, of the CpG's C on the forward strand
  std::uint32_t total;
  double level;
  std::string_view name{};
  bool maybe_g = false;  ///< the row has no strand, so its position may be the G's
};

/// Reads the rows of a file of 5mC frequencies that have any coverage.
class SiteRows {
 public:
  /// The others are Bismark's coverage files and pb-CpG-tools' BED.
  enum class Formats { kBedMethyl, kAny };

  SiteRows(const fs::path& file, Formats formats) : lines_(file), formats_(formats) {}

  /// Its text is valid until the next call.
  std::optional<SiteRow> next();

 private:
  std::size_t split(std::string_view line);
  bool is_of_5mc(std::size_t columns) const;
  std::optional<SiteRow> parse(std::size_t columns) const;

  LineReader lines_;
  Formats formats_;
  /// bedMethyl has 11 columns, and modkit adds 7.
  static constexpr std::size_t kBedMethylColumns = 11;
  static constexpr std::size_t kModkitColumns = 18;
  std::array<std::string_view, kModkitColumns> fields_;
  std::string respaced_;
  bool started_ = false;
};

}  // namespace ccsflow::bio
