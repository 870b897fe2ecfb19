#pragma once

// The one place where calls are counted by site and by haplotype.

#include "lib/mods/call_store.hpp"

namespace ccsflow::bio {

inline constexpr std::int64_t kNoPhaseSet = -1;

/// What some reads say of one site.
struct SiteCalls {
  std::array<std::uint32_t, kOutcomes> outcomes{};
  /// The usable calls of reads whose caller looked for 5hmC.
  std::uint32_t hydroxy_tested = 0;
  /// 5mC's ML for each call, usable or failed.
  std::vector<std::uint8_t> likelihoods{};

  std::uint32_t count(Outcome outcome) const {
    return outcomes.at(static_cast<std::size_t>(outcome));
  }
  std::uint32_t methylated() const { return count(Outcome::kMethylated); }
  std::uint32_t usable() const {
    return static_cast<std::uint32_t>(likelihoods.size()) - count(Outcome::kFailed);
  }
};

/// The names of Site::tracks.
inline constexpr std::array kTracks = {"all", "hp1", "hp2"};

struct Site {
  std::uint32_t position = 0;  ///< of the C
  bool reverse = false;        ///< only when strands are kept apart
  /// The set that most tagged reads here belong to. Reads of any other count for no haplotype.
  /// kNoPhaseSet if neither haplotype has a usable call.
  std::int64_t phase_set = kNoPhaseSet;
  /// All reads, haplotype 1 and haplotype 2.
  std::array<SiteCalls, kTracks.size()> tracks{};
};

struct PileupOptions {
  bool strands_apart = false;
  /// A random subsample of the molecules.
  double fraction = 1;
  std::int64_t seed = 1;
};

/// Visits in order the sites of a contig that have a usable call.
void pile_up(const CallStore& store, const StoredContig& contig, const PileupOptions& options,
             const std::function<void(const Site&)>& visit);

}  // namespace ccsflow::bio
