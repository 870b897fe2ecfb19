#include "lib/phasing/given_phase.hpp"

#include <algorithm>

namespace ccsflow::bio {
namespace {

constexpr hts_pos_t kLongRead = 10'000;
constexpr double kMinCoveredShare = 0.8;
/// Every phaser leaves a few sites out, and reads would not place those any better.
constexpr std::size_t kMinOpenSites = 10;

using Sites = std::vector<HetSite>;

struct SetExtent {
  std::size_t first;
  std::size_t last = 0;
  std::size_t members = 0;
};

/// The sets that hold at least half of the sites in their span.
std::map<std::int64_t, SetExtent> dense_sets(const Sites& sites) {
  std::map<std::int64_t, SetExtent> sets;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (!sites[i].phase_set) continue;
    SetExtent& extent = sets.try_emplace(*sites[i].phase_set, SetExtent{i}).first->second;
    extent.last = i;
    ++extent.members;
  }
  std::erase_if(sets, [](const auto& entry) {
    const auto& [first, last, members] = entry.second;
    return members < 2 || 2 * members < last - first + 1;
  });
  return sets;
}

/// Whether the sets span most of the distance between neighbours that a read could link.
bool cover_contig(const std::map<std::int64_t, SetExtent>& sets, const Sites& sites) {
  std::vector<std::size_t> reach(sites.size());
  for (const auto& [set, extent] : sets) reach[extent.first] = extent.last;
  double linkable = 0;
  double linked = 0;
  std::size_t covered_to = 0;
  for (std::size_t i = 1; i < sites.size(); ++i) {
    covered_to = std::max(covered_to, reach[i - 1]);
    const hts_pos_t gap = sites[i].position - sites[i - 1].position;
    if (gap > kLongRead) continue;
    linkable += static_cast<double>(gap);
    linked += covered_to >= i ? static_cast<double>(gap) : 0;
  }
  return linked >= kMinCoveredShare * linkable;
}

enum class Fate { kKept, kOpen, kLeftOut };

std::vector<Fate> fates_of(const Sites& sites) {
  const auto distance = [&](std::size_t first, std::size_t last) {
    return sites[last].position - sites[first].position;
  };
  auto sets = dense_sets(sites);
  if (!cover_contig(sets, sites)) {
    std::erase_if(sets, [&](const auto& entry) {
      return distance(entry.second.first, entry.second.last) < kLongRead;
    });
  }
  const bool all_open = sets.empty() && sites.size() > 1;
  std::vector<Fate> fates(sites.size(), all_open ? Fate::kOpen : Fate::kLeftOut);

  std::size_t start = 0;  // of the present stretch without a kept site
  for (std::size_t end = 0; end <= sites.size(); ++end) {
    const bool at_end = end == sites.size();
    if (!at_end && !(sites[end].phase_set && sets.contains(*sites[end].phase_set))) continue;
    // Reads reach into a hole in one set from both sides.
    const bool hole = start > 0 && !at_end && sites[start - 1].phase_set == sites[end].phase_set;
    if (end - start >= kMinOpenSites && distance(start, end - 1) >= (hole ? 2 : 1) * kLongRead) {
      std::ranges::fill(std::span(fates).subspan(start, end - start), Fate::kOpen);
    }
    if (!at_end) fates[end] = Fate::kKept;
    start = end + 1;
  }
  return fates;
}

Sites combine(const Sites& given, const Sites& found) {
  const std::vector<Fate> fates = fates_of(given);
  std::set<std::int64_t> taken;
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (fates[i] == Fate::kKept) taken.insert(given[i].phase_set.value());
  }
  Sites combined = given;
  std::map<std::int64_t, std::int64_t> renamed;  // the found sets, within the present stretch
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (fates[i] == Fate::kKept) {
      renamed.clear();
      continue;
    }
    HetSite& site = combined[i];
    site.phase_set.reset();
    const auto own = std::ranges::lower_bound(found, site.position, {}, &HetSite::position);
    if (fates[i] != Fate::kOpen || own == found.end() || own->position != site.position ||
        !own->phase_set) {
      continue;
    }
    const auto [set, is_new] = renamed.try_emplace(*own->phase_set, site.position + 1);
    if (is_new) {
      while (!taken.insert(set->second).second) ++set->second;
    }
    site = {site.position, own->bases, set->second};
  }
  return combined;
}

}  // namespace

GivenPhase judge_given_phase(const HetSites& given) {
  GivenPhase counts;
  for (const auto& [contig, sites] : given) {
    for (const Fate fate : fates_of(sites)) {
      counts.kept += fate == Fate::kKept ? 1 : 0;
      counts.open += fate == Fate::kOpen ? 1 : 0;
    }
  }
  return counts;
}

void keep_given_phase(const HetSites& given, HetSites& found) {
  for (const auto& [contig, sites] : given) found[contig] = combine(sites, found[contig]);
}

}  // namespace ccsflow::bio
