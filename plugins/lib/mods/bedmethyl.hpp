#pragma once

#include <functional>
#include <vector>

#include "lib/base/text_file.hpp"

namespace ccsflow::bio {

inline constexpr std::int64_t kNoPhaseSet = -1;

struct MethylRow {
  std::int64_t position = 0;
  std::uint32_t coverage = 0;
  int percent = 0;
  char strand = '+';
  /// Stands in the name column as "PS:123", on contigs that have several.
  std::int64_t phase_set = kNoPhaseSet;
};

void write_methyl_rows(TextWriter& out, std::string_view contig, std::span<const MethylRow> rows);

/// The calls of two haplotypes, or two samples, at one CpG.
struct PairedSite {
  std::uint32_t position;
  std::array<std::uint32_t, 2> total;
  std::array<std::uint32_t, 2> methylated;
};

/// The sites of one contig that lie together in one phase set. Haplotype labels mean nothing
/// between segments.
struct Segment {
  std::string contig;
  std::int64_t phase_set;
  std::vector<PairedSite> sites;
};

/// Reads two bedMethyl files into segments, ordered by contig name and position. Rows of the minus
/// strand join their CpG's. `phase_sets`, from call_freq, names the set of a contig that has only
/// one.
std::vector<Segment> read_paired_sites(const fs::path& first, const std::optional<fs::path>& second,
                                       const std::optional<fs::path>& phase_sets);

inline std::string phase_set_label(std::int64_t set) {
  return set == kNoPhaseSet ? "." : std::to_string(set);
}

}  // namespace ccsflow::bio
