#pragma once

#include <htslib/hts.h>

#include <vector>

#include "lib/base/error.hpp"

namespace ccsflow::bio {

struct IndexedContig {
  std::string name;
  hts_pos_t length = 0;
  std::int64_t first_byte = 0;
  std::int64_t last_byte = 0;
};

/// The contigs in the .fai beside a FASTA; none if it is absent or does not describe the file.
/// Dates cannot tell, since copying changes them.
std::vector<IndexedContig> indexed_contigs(const fs::path& fasta);

}  // namespace ccsflow::bio
