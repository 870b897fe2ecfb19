#pragma once

#include "lib/genome/intervals.hpp"

namespace ccsflow::bio {

/// From the gene's first base to its last. The GRCh38 asset knows only where genes start, so its
/// genes are one base long.
struct Gene : Interval {
  char strand = '.';  ///< '+', '-', or '.' if the file does not say

  std::int64_t first_base() const { return strand == '-' ? end - 1 : start; }
  /// From 1,000 bases before its start to 500 after.
  Interval promoter() const;
};

/// Reads GTF, GFF3 or BED, plain or gzipped, in the order of the file. The transcripts and exons of
/// a gene become one span. Reading may stop once there are `enough` genes.
std::vector<Gene> read_genes(const fs::path& file, std::size_t enough = SIZE_MAX);

/// As six columns of BED, which read_genes takes back much faster than a GTF.
void write_genes(const fs::path& file, const std::vector<Gene>& genes);

}  // namespace ccsflow::bio
