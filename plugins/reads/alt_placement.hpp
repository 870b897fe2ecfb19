#pragma once

#include <set>

#include "lib/genome/intervals.hpp"
#include "lib/genome/reference.hpp"

namespace ccsflow::reads {

/// The stretches of the contigs outside `all_alts` that each of `alts` is a version of, named for
/// it and in the genome's order. Neither a FASTA nor a BAM records this, so it is found from the
/// sequence: a stretch is a run of the 32-mers that an ALT contig shares with only one place among
/// the others.
std::vector<bio::Interval> place_alt_contigs(const bio::Reference& reference,
                                             const std::set<std::string>& alts,
                                             const std::set<std::string>& all_alts);

}  // namespace ccsflow::reads
