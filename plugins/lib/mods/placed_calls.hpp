#pragma once

// Calls at their positions in the reference, as the call store holds them.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace ccsflow::bio {

/// What one read says of one site. The first four are usable calls; the names of the others are
/// those of modkit's columns.
enum class Outcome : std::uint8_t {
  kCanonical,
  kMethylated,
  kHydroxymethylated,
  kOtherModification,
  kFailed,  ///< a call that the confidence filter left out
  kDeleted,
  kOtherBase,
  kNoCall
};
inline constexpr std::size_t kOutcomes = 8;

struct PlacedCall {
  std::uint32_t position;   ///< of the CpG's C on the forward strand
  std::uint8_t likelihood;  ///< of 5mC, as in ML
  Outcome outcome;
  bool reverse = false;      ///< it is for the reverse strand's C, one base on
  std::uint8_t hydroxy = 0;  ///< the likelihood of 5hmC

  bool methylated() const { return outcome == Outcome::kMethylated; }
  bool usable() const { return outcome < Outcome::kFailed; }
  bool operator==(const PlacedCall&) const = default;
};

/// Of ascending calls, those from `first` up to, but not at, `end`.
inline std::span<const PlacedCall> calls_in(std::span<const PlacedCall> calls, std::int64_t first,
                                            std::int64_t end) {
  const auto from = [calls](std::int64_t position) {
    return std::ranges::lower_bound(calls, position, {},
                                    [](const PlacedCall& c) { return std::int64_t{c.position}; });
  };
  return {from(first), from(end)};
}

/// One alignment of a molecule.
struct PlacedRead {
  std::uint64_t molecule = 0;  ///< a hash of its name, so equal for the parts of a split read
  /// Its sites lie from here up to `end`. That begins one base before the alignment, where a CpG
  /// starts whose G is the first aligned base.
  std::uint32_t start = 0;
  std::uint32_t end = 0;
  std::uint32_t phase_set = 0;
  std::uint8_t haplotype = 0;  ///< 1 or 2, or else 0
  bool reverse = false;
  bool has_hydroxy = false;          ///< its caller looked for 5hmC
  std::vector<PlacedCall> calls{};   ///< the usable ones, ascending
  std::vector<PlacedCall> unused{};  ///< the other sites that it spans, ascending

  bool operator==(const PlacedRead&) const = default;
};

}  // namespace ccsflow::bio
