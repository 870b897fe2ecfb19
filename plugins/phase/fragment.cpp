#include "phase/fragment.hpp"

#include <algorithm>
#include <cmath>

namespace ccsflow::phase {

Fragment fragment_of(const bio::AlignedRead& read, std::string_view contig,
                     const std::vector<bio::HetSite>& sites) {
  constexpr int kLeastQuality = 4;
  constexpr int kGreatestQuality = 20;
  Fragment votes;
  auto site = std::ranges::lower_bound(sites, read.start(), {}, &bio::HetSite::position);
  for (; site != sites.end() && site->position < read.end(); ++site) {
    const bio::Observation seen =
        read.observe(contig, site->position, {site->bases.data(), site->bases.size()});
    if (seen.allele < 0 || seen.quality < kLeastQuality) continue;
    const float log_odds = std::log(
        std::pow(10.0F, static_cast<float>(std::min(seen.quality, kGreatestQuality)) / 10) - 1);
    votes.push_back({static_cast<std::uint32_t>(site - sites.begin()),
                     seen.allele == 0 ? log_odds : -log_odds});
  }
  return votes;
}

}  // namespace ccsflow::phase
