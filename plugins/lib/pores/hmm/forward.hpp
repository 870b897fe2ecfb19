#pragma once

// The profile HMM. Each k-mer has a match state, a state for a bad event and a silent skip, and
// events at either end may be clipped.

#include <span>

#include "lib/pores/hmm/scaling.hpp"

namespace ccsflow::nanopore {

inline constexpr double kSkipChance = 0.0025;
inline constexpr double kSkipAgainChance = 0.3;
inline constexpr double kBadEventChance = 0.001;

inline double stay_chance(double events_per_base) {
  return 1 - 1 / std::max(1.25, events_per_base);
}

/// Some events, and a sequence that might have caused them. Neither is empty.
struct Hypothesis {
  std::vector<float> events;
  std::vector<Gaussian> kmers;
};

/// The log-likelihood of each, by the forward algorithm.
std::vector<double> log_likelihoods(std::span<const Hypothesis> hypotheses, double events_per_base);

}  // namespace ccsflow::nanopore
