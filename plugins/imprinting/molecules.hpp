#pragma once

// Classifies each molecule over an interval as methylated or not, which needs no phasing.
//
// A molecule's level is the mean likelihood of its m calls. Callers err, so levels lie around two
// centres well inside 0 and 1, with a variance of spread^2 + call variance / m. The centres and the
// spread are measured in the sample itself.

#include "lib/mods/call_store.hpp"

namespace ccsflow::imprinting {

struct MoleculeLevel {
  std::uint64_t molecule;
  std::uint8_t haplotype;
  std::uint32_t phase_set;
  double level;
  int calls;
};

enum class MoleculeClass { kUnmethylated, kMethylated, kUnclear, kIntermediate };

/// What unmethylated and methylated molecules look like in one sample.
struct CallerErrors {
  double unmethylated = 0.15;
  double methylated = 0.85;
  double spread = 0.06;

  /// The defaults above count as ten molecules, so a sample with only one kind still has both.
  static CallerErrors measure(const std::vector<MoleculeLevel>& molecules);
  MoleculeClass classify(const MoleculeLevel& molecule) const;
  /// Nearer to the point between the centres than to either, which noise alone seldom causes.
  bool is_middling(const MoleculeLevel& molecule) const;
};

/// The levels of the reads that cover much of an interval. `reads` have only their calls there.
std::vector<MoleculeLevel> molecule_levels(const std::vector<bio::PlacedRead>& reads);

/// Listed intervals often reach into flanks that are methylated on every molecule. This drops
/// those, if a substantial part is left that is far less methylated.
void trim_methylated_flanks(std::vector<bio::PlacedRead>& reads, const CallerErrors& errors);

}  // namespace ccsflow::imprinting
