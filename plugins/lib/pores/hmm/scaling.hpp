#pragma once

#include <cmath>
#include <numbers>

#include "lib/pores/pore_table.hpp"

namespace ccsflow::nanopore {

/// The distribution of a k-mer's events in one read.
struct Gaussian {
  float mean;
  float precision;  ///< one over the deviation

  float height() const {
    return precision * std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  }
  float log_density(float value) const {
    const float z = (value - mean) * precision;
    return std::log(height()) - z * z / 2;
  }
};

/// How a read's current relates to the table's.
struct Scaling {
  double shift = 0;
  double scale = 1;
  double spread = 1;  ///< multiplies each deviation

  Gaussian apply(const Level& level) const {
    return {static_cast<float>(scale * level.mean + shift),
            static_cast<float>(1 / (level.stdv * spread))};
  }
  std::vector<Gaussian> apply(const PoreTable& table, const std::vector<Rank>& ranks) const {
    std::vector<Gaussian> result;
    result.reserve(ranks.size());
    for (const Rank rank : ranks) result.push_back(apply(table.levels[rank]));
    return result;
  }
  /// A current in the table's units.
  float undo(float current) const { return static_cast<float>((current - shift) / scale); }
};

}  // namespace ccsflow::nanopore
