#pragma once

#include <cmath>

namespace ccsflow::bio {

/// True if so few of `depth` reads show an allele that it cannot be on one of two equally common
/// haplotypes. The share spares deep sites with a mild bias, and the deviations spare thin ones.
inline bool is_too_rare(int count, int depth) {
  constexpr double kMinShare = 0.18;
  constexpr double kDeviations = 2.8;
  return count < kMinShare * depth && count < (depth - kDeviations * std::sqrt(depth)) / 2;
}

}  // namespace ccsflow::bio
