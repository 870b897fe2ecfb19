#pragma once

#include <vector>

namespace ccsflow::cohort {

/// A value for each sample.
using Values = std::vector<double>;

double inner(const Values& a, const Values& b);

/// Weighted least squares by Gram and Schmidt's method, for the coefficient of the last column. A
/// sample of weight 0 is left out, and so is a column that those before it already explain.
class LinearFit {
 public:
  LinearFit(const std::vector<Values>& columns, const Values& weights);

  /// False if the other columns explain the last one, or no residual is left.
  bool is_estimable() const { return separate_ && degrees_ > 0; }
  bool is_confounded() const { return !separate_; }
  int degrees() const { return degrees_; }
  /// The coefficient is the inner product of this with the values.
  const Values& contrast() const { return contrast_; }
  /// The share of each sample's own deviation that stays in its residual: 1 less its leverage.
  const Values& freedom() const { return freedom_; }
  /// True if the coefficient moves with a sample whose value nothing else can contradict.
  bool rests_on_one_sample() const;
  Values residuals(Values values) const;

  static constexpr double kNegligible = 1e-9;

 private:
  Values roots_;               ///< of the weights
  std::vector<Values> basis_;  ///< orthonormal, and spanning the weighted columns
  Values contrast_;
  Values freedom_;
  int degrees_ = 0;
  bool separate_ = false;
};

}  // namespace ccsflow::cohort
