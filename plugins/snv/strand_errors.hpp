#pragma once

#include <vector>

#include "snv/genotype.hpp"

namespace ccsflow::snv {

/// How many reads show each allele, on the forward strand and on the reverse.
using StrandDepths = std::array<std::vector<int>, 2>;

/// The most probable genotype from nanopore reads. Their errors recur at a site, at a rate that
/// differs between the strands since these pass the pore as different sequences. So each strand has
/// an unknown rate, near `mismatch_rate` at most sites and far above it at a few.
Genotype genotype_by_strand(const StrandDepths& depths, double mismatch_rate);

}  // namespace ccsflow::snv
