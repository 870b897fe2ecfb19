#pragma once

// The MM and ML tags of the SAM specification, and their older spellings Mm and Ml.

#include <vector>

#include "lib/hts/record.hpp"

namespace ccsflow::bio {

struct ModificationCall {
  std::int32_t position;
  std::uint8_t likelihood;  ///< the probability lies in [likelihood, likelihood + 1) / 256

  bool operator==(const ModificationCall&) const = default;
};

using ModificationCalls = std::vector<ModificationCall>;

enum class CallState {
  kPresent,
  kAbsent,
  kClipped,  ///< the record has lost bases since the tags were written
  kMalformed
};

/// Words for a state other than kPresent, to follow a count of records.
const char* describe(CallState state);

/// Reads the 5mC calls at CpGs. Positions are those of the C in the record's own SEQ, ascending; on
/// the reverse strand that base reads G. A CpG that MM leaves out is no call, unless the group says
/// with '.' that it is unmethylated.
CallState read_cpg_calls(const bam1_t& read, ModificationCalls& calls);

/// Replaces the record's 5mC calls, keeping every other modification as it was written. Positions
/// are those in `original_bases`, ascending. `opposite` holds any calls for the other strand alone,
/// at the Gs.
void write_cpg_calls(bam1_t& read, std::string_view original_bases, const ModificationCalls& calls,
                     const ModificationCalls& opposite = {});

void remove_modifications(bam1_t& read);
/// Renames Mm and Ml to MM and ML.
void modernize_modifications(bam1_t& read);

}  // namespace ccsflow::bio
