#pragma once

// The BED that says which phase set each stretch of sites belongs to.

#include "lib/base/text_file.hpp"

namespace ccsflow::bio {

struct PhaseStretch {
  std::string contig;
  std::int64_t start;
  std::int64_t end;
  std::int64_t phase_set;

  void write(TextWriter& out) const {
    out.print("{}\t{}\t{}\t{}\n", contig, start, end, phase_set);
  }
};

std::vector<PhaseStretch> read_phase_stretches(const fs::path& bed);

}  // namespace ccsflow::bio
