#pragma once

#include "cohort/cohort.hpp"
#include "cohort/linear_fit.hpp"

namespace ccsflow::cohort {

struct Component {
  Values scores;  ///< one for each sample
  double variance_share;
};

/// The first principal components of the autosomal windows that vary most between the samples, in
/// time linear in their number. There are at most one fewer than samples.
std::vector<Component> principal_components(const Cohort& cohort, std::size_t count);

}  // namespace ccsflow::cohort
