#pragma once

// Each result is NaN where the data do not define it.

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace ccsflow::bio {

/// How many negatives and positives have each score.
using ScoreCounts = std::map<double, std::array<double, 2>>;

/// The area under the ROC curve, with ties counting half.
double area_under_curve(const ScoreCounts& counts);

using Pairs = std::vector<std::array<float, 2>>;

double pearson(const Pairs& pairs);
/// Ties share their mean rank.
double spearman(Pairs pairs);
double root_mean_square_error(const Pairs& pairs);

/// Interpolates linearly between the sorted values.
double quantile(std::span<const double> sorted, double share);

/// With four decimals, or "NA".
std::string decimal(double value);

}  // namespace ccsflow::bio
