#pragma once

#include "lib/hts/record.hpp"
#include "lib/learning/gru/architecture.hpp"

namespace ccsflow::ccsmeth {

/// Why the read's kinetics cannot be used, in words that follow a count of reads; null if they can.
const char* kinetics_problem(const bam1_t& read);

struct ReadCpgs {
  std::string bases;                    ///< as sequenced
  std::vector<std::int32_t> positions;  ///< of each C that has a whole window on both strands
};

/// Appends the forward and the reverse window of each CpG. The read must have no kinetics_problem.
ReadCpgs extract_windows(const bam1_t& read, std::vector<Window>& windows);

inline void remove_kinetics(bam1_t& read) { bio::remove_tags(read, {"fi", "fp", "ri", "rp"}); }

}  // namespace ccsflow::ccsmeth
