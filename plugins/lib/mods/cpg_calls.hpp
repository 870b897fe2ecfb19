#pragma once

// Decodes what MM and ML say about the cytosines of one record's CpGs.

#include <algorithm>

#include "lib/mods/modifications.hpp"

namespace ccsflow::bio {

/// Probabilities are whole 512ths, in which the middle of ML's bin N is 2N + 1.
inline constexpr int kCertain = 512;

/// The calls for one cytosine. A modification that MM does not list there has probability 0.
struct CpgCall {
  std::int32_t position;  ///< in the record's own SEQ
  bool reads_g;           ///< SEQ has the G there: the cytosine is on the other strand
  std::uint16_t methyl = 0;
  std::uint16_t hydroxy = 0;
  std::uint16_t other = 0;  ///< any other modification of C, such as 4mC

  int canonical() const { return kCertain - methyl - hydroxy - other; }
  /// The probability of the most likely state.
  int confidence() const { return std::max({canonical(), int{methyl}, int{hydroxy}, int{other}}); }
  /// 5mC's value in ML.
  std::uint8_t likelihood() const { return static_cast<std::uint8_t>(methyl / 2); }
};

/// What a group with neither '?' nor '.' says of the cytosines that it skips.
enum class BareMeaning { kNoCall, kUnmethylated };

struct ReadCalls {
  std::vector<CpgCall> cpgs;  ///< ascending; a duplex read has one for each strand
  bool bare = false;          ///< its 5mC group has neither '?' nor '.'
  bool has_hydroxy = false;   ///< its caller looked for 5hmC
  /// The names of what else MM has calls for, such as "6mA".
  std::vector<std::string> uncounted;
};

/// Unless the answer is kPresent, `calls` has no CpGs.
CallState decode_calls(const bam1_t& read, BareMeaning bare, ReadCalls& calls);

/// Only the 5mC calls of the sequenced strand, with a bare group read as '?'. Positions are in the
/// record's own SEQ, ascending; on the reverse strand that base reads G.
CallState read_cpg_calls(const bam1_t& read, ModificationCalls& calls);

/// How many cytosines the sequenced strand has, and how many of them are in CpGs.
struct CytosineCount {
  std::size_t all = 0;
  std::size_t in_cpg = 0;
};
CytosineCount count_cytosines(const bam1_t& read);

}  // namespace ccsflow::bio
