#pragma once

// What a comparison of two groups allows for.

#include <string>

#include "cohort/linear_fit.hpp"

namespace ccsflow::cohort {

struct Covariate {
  std::string name;
  std::vector<std::string> values{};  ///< one for each sample

  /// True for a measurement, such as an age, and false for labels. Whole numbers that take only a
  /// few values, each for several samples, are labels, as batches 1 to 3 are.
  bool is_quantity() const;
  /// The quantity less its mean, or an indicator for each label but the first.
  std::vector<Values> columns() const;
};

/// The columns of a linear model: a constant, the covariates, and last 1 for the first group and 0
/// for the second. Refuses groups that cannot be told from the covariates, or are too small.
std::vector<Values> design_columns(const Values& in_first_group,
                                   const std::vector<Covariate>& covariates);

}  // namespace ccsflow::cohort
