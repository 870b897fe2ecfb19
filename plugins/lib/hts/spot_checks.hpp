#pragma once

#include <functional>

#include "lib/hts/bam.hpp"

namespace ccsflow::bio {

/// Visits reads from evenly spaced places in a BAM, in time that does not grow with the file: at
/// each of `places`, until `visit` returns false or the next place is reached. Where records do not
/// start at the starts of blocks, reading simply goes on from the last place. Returns the share of
/// the file that it read.
double spot_check(const fs::path& path, int places,
                  const std::function<bool(const bam1_t&, int place)>& visit);

}  // namespace ccsflow::bio
