#pragma once

#include "lib/hts/vcf.hpp"

namespace ccsflow::bio {

/// Writes the reader's record as it is phased in `sites`, or unphased if it is not among them.
/// Returns its phase set.
std::optional<std::int64_t> write_phased(const VcfReader& in, const HetSites& sites,
                                         VcfWriter& out);

}  // namespace ccsflow::bio
