#pragma once

// The MM and ML tags of the SAM specification, and their older spellings Mm and Ml. Reading
// calls is in cpg_calls.hpp, which the plugins that make calls do without.

#include <vector>

#include "lib/hts/record.hpp"

namespace ccsflow::bio {

struct ModificationCall {
  std::int32_t position;
  std::uint8_t likelihood;  ///< the probability lies in [likelihood, likelihood + 1) / 256

  bool methylated() const { return likelihood >= 128; }
  bool operator==(const ModificationCall&) const = default;
};

using ModificationCalls = std::vector<ModificationCall>;

enum class CallState {
  kPresent,
  kAbsent,
  kClipped,    ///< the record has lost bases since the tags were written
  kMisplaced,  ///< the tags were written for other bases, as before trimming
  kMalformed
};

/// Words for a state other than kPresent, to follow a count of records.
const char* describe(CallState state);

/// Replaces the record's 5mC calls, keeping every other modification as it was written. Positions
/// are those in `original_bases`, ascending. `opposite` holds any calls for the other strand alone,
/// at the Gs.
void write_cpg_calls(bam1_t& read, std::string_view original_bases, const ModificationCalls& calls,
                     const ModificationCalls& opposite = {});

bool has_modifications(const bam1_t& read);
void remove_modifications(bam1_t& read);
/// Renames Mm and Ml to MM and ML.
void modernize_modifications(bam1_t& read);

}  // namespace ccsflow::bio
