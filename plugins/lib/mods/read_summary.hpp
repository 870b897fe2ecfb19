#pragma once

#include <array>
#include <map>
#include <set>
#include <string>

#include "lib/mods/placed_calls.hpp"

namespace ccsflow::bio {

/// How many values fall on each whole number.
using Histogram = std::map<std::int64_t, std::uint64_t>;

/// The QC of a sample's reads and calls, and what was left out. Those of shards add up.
struct ReadSummary {
  // Of primary records.
  std::uint64_t reads = 0;
  std::uint64_t bases = 0;
  std::uint64_t mapped = 0;
  std::uint64_t tagged = 0;
  Histogram lengths;  ///< to three digits
  // Of the primary records that pass the filters on reads.
  std::uint64_t with_calls = 0;
  std::uint64_t without_calls = 0;

  /// Records with a haplotype other than 1 or 2, which count as untagged.
  std::uint64_t other_haplotypes = 0;
  std::map<std::string, std::uint64_t> skipped;  ///< records, by reason

  // Of the calls at sites.
  std::array<std::uint64_t, kOutcomes> outcomes{};
  std::array<std::uint64_t, 256> likelihoods{};
  std::uint64_t calls_off_sites = 0;
  bool has_hydroxy = false;
  std::set<std::string> uncounted;  ///< modifications, by name

  std::uint64_t count(Outcome outcome) const {
    return outcomes.at(static_cast<std::size_t>(outcome));
  }
  std::uint64_t usable_calls() const;
  void add(const ReadSummary& other);
};

}  // namespace ccsflow::bio
