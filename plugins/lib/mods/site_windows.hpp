#pragma once

#include "lib/mods/paired_sites.hpp"

namespace ccsflow::bio {

/// Calls `visit(i, first, last)` with the inclusive range of sites within `reach` of each site i.
template <typename Visit>
void each_window(const std::vector<PairedSite>& sites, std::uint32_t reach, const Visit& visit) {
  std::size_t first = 0;
  std::size_t last = 0;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    while (sites[i].position - sites[first].position > reach) ++first;
    last = std::max(last, i);
    while (last + 1 < sites.size() && sites[last + 1].position - sites[i].position <= reach) ++last;
    visit(i, first, last);
  }
}

/// Sums over inclusive ranges.
class RangeSums {
 public:
  template <typename Value>
  RangeSums(std::size_t count, const Value& value) : sums_(count + 1) {
    for (std::size_t i = 0; i < count; ++i) sums_[i + 1] = sums_[i] + value(i);
  }
  double operator()(std::size_t first, std::size_t last) const {
    return static_cast<double>(sums_[last + 1] - sums_[first]);
  }

 private:
  std::vector<long double> sums_;  // differences of long running totals need the extra digits
};

/// The sites that DSS tests: those with over two calls within 100 bases, in both groups.
inline std::vector<PairedSite> testable_sites(const std::vector<PairedSite>& sites) {
  constexpr std::uint32_t kReach = 100;
  const RangeSums ones(sites.size(), [&](std::size_t i) { return sites[i].total[0]; });
  const RangeSums twos(sites.size(), [&](std::size_t i) { return sites[i].total[1]; });
  std::vector<PairedSite> kept;
  each_window(sites, kReach, [&](std::size_t i, std::size_t first, std::size_t last) {
    if (ones(first, last) > 2 && twos(first, last) > 2) kept.push_back(sites[i]);
  });
  kept.shrink_to_fit();
  return kept;
}

}  // namespace ccsflow::bio
