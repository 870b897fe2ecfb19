#pragma once

#include "lib/pores/hmm/banded.hpp"
#include "lib/pores/hmm/events.hpp"

namespace ccsflow::nanopore {

/// A read's signal, matched to its basecalls.
struct SignalFit {
  enum class Outcome { kFitted, kTooShort, kUnaligned, kNoisy, kStalled };

  Outcome outcome = Outcome::kTooShort;
  Events events{};
  Scaling scaling{};
  std::vector<EventRange> kmer_events{};  ///< for each k-mer of the basecalls, as sequenced
  double events_per_base = 0;
};

/// Words for an outcome other than kFitted, to follow a count of records.
const char* describe(SignalFit::Outcome outcome);

/// Detects events, aligns them to `bases` and calibrates the read against `table`.
SignalFit fit_signal(std::span<const float> current, std::string_view bases,
                     const PoreTable& table);

/// Least squares on each k-mer's first event, leaving out a k-mer that repeats the one before.
/// Nothing if too few are left.
std::optional<Scaling> calibrate(std::span<const float> events, std::span<const Rank> ranks,
                                 std::span<const EventRange> kmer_events, const PoreTable& table);

}  // namespace ccsflow::nanopore
