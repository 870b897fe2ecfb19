#include "lib/phasing/fragment.hpp"

#include <algorithm>
#include <cmath>

namespace ccsflow::bio {

std::optional<Vote> vote_of(std::uint32_t site, bool first_base, int quality) {
  constexpr int kMinQuality = 4;   // below it, a base is as likely wrong as right
  constexpr int kMaxQuality = 20;  // qualities know nothing of misalignment
  if (quality < kMinQuality) return std::nullopt;
  const float log_odds =
      std::log(std::pow(10.0F, static_cast<float>(std::min(quality, kMaxQuality)) / 10) - 1);
  return Vote{site, first_base ? log_odds : -log_odds};
}

Fragment fragment_of(const AlignedRead& read, std::string_view contig,
                     const std::vector<HetSite>& sites) {
  Fragment votes;
  auto site = std::ranges::lower_bound(sites, read.start(), {}, &HetSite::position);
  for (; site != sites.end() && site->position < read.end(); ++site) {
    const Observation seen =
        read.observe(contig, site->position, {site->bases.data(), site->bases.size()});
    if (seen.allele < 0) continue;
    const auto index = static_cast<std::uint32_t>(site - sites.begin());
    if (const auto vote = vote_of(index, seen.allele == 0, seen.quality)) votes.push_back(*vote);
  }
  return votes;
}

}  // namespace ccsflow::bio
