#include "cohort/linear_fit.hpp"

#include <cmath>
#include <numeric>

namespace ccsflow::cohort {
namespace {

void remove_projections(Values& values, const std::vector<Values>& basis) {
  for (const Values& direction : basis) {
    const double length = inner(values, direction);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= length * direction[i];
  }
}

}  // namespace

double inner(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

LinearFit::LinearFit(const std::vector<Values>& columns, const Values& weights)
    : contrast_(weights.size()), freedom_(weights.size(), 1) {
  for (const double weight : weights) {
    roots_.push_back(std::sqrt(weight));
    if (weight > 0) ++degrees_;
  }
  for (Values column : columns) {
    for (std::size_t i = 0; i < column.size(); ++i) column[i] *= roots_[i];
    const double whole = inner(column, column);
    remove_projections(column, basis_);
    const double left = inner(column, column);
    separate_ = left > kNegligible * whole;
    if (!separate_) continue;
    const double length = std::sqrt(left);
    for (std::size_t i = 0; i < column.size(); ++i) {
      column[i] /= length;
      freedom_[i] -= column[i] * column[i];
      contrast_[i] = roots_[i] * column[i] / length;
    }
    basis_.push_back(std::move(column));
    --degrees_;
  }
}

bool LinearFit::rests_on_one_sample() const {
  for (std::size_t i = 0; i < contrast_.size(); ++i) {
    if (freedom_[i] < kNegligible && std::abs(contrast_[i]) > kNegligible) return true;
  }
  return false;
}

Values LinearFit::residuals(Values values) const {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= roots_[i];
  remove_projections(values, basis_);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = roots_[i] > 0 ? values[i] / roots_[i] : 0;
  }
  return values;
}

}  // namespace ccsflow::cohort
