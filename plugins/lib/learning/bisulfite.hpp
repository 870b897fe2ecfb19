#pragma once

#include "lib/mods/paired_sites.hpp"

namespace ccsflow::bio {

/// Bisulfite frequencies at the CpGs that have enough coverage.
class Bisulfite {
 public:
  Bisulfite(const fs::path& bed, std::int64_t min_coverage) : min_coverage_(min_coverage) {
    for (Segment& segment : read_paired_sites(bed, std::nullopt, std::nullopt)) {
      std::ranges::move(segment.sites, std::back_inserter(sites_[segment.contig]));
    }
  }

  std::optional<float> at(const std::string& contig, std::int64_t position) const {
    const auto sites = sites_.find(contig);
    if (sites == sites_.end()) return std::nullopt;
    const auto site = std::ranges::lower_bound(
        sites->second, position, {}, [](const PairedSite& s) { return std::int64_t{s.position}; });
    if (site == sites->second.end() || site->position != position ||
        site->total[0] < min_coverage_) {
      return std::nullopt;
    }
    return static_cast<float>(site->methylated[0]) / static_cast<float>(site->total[0]);
  }

 private:
  std::int64_t min_coverage_;
  std::map<std::string, std::vector<PairedSite>> sites_;
};

}  // namespace ccsflow::bio
