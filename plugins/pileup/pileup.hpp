#pragma once

#include <functional>

#include "lib/mods/bedmethyl.hpp"
#include "lib/mods/placed_calls.hpp"

namespace ccsflow::ccsmeth {

/// The calls at one CpG.
struct Site {
  std::int64_t position = 0;
  bool reverse = false;  ///< only when strands are kept apart
  /// The set that most tagged reads here belong to. Reads of any other count for no haplotype.
  std::int64_t phase_set = bio::kNoPhaseSet;
  /// ML values of all reads, haplotype 1 and haplotype 2.
  std::array<std::vector<std::uint8_t>, 3> calls{};
};

/// Gathers the calls of one contig's sorted reads by site, and hands the sites on in order.
class Pileup {
 public:
  /// `bases` is needed only for the options about reference sites.
  Pileup(const bio::SiteOptions& options, std::string bases, bio::SkipCounts& skipped,
         std::function<void(const Site&)> emit);

  /// Returns whether the read had calls to add.
  bool add(const bam1_t& record);
  void finish() { emit_before(HTS_POS_MAX / 4); }

 private:
  struct Call {
    std::int64_t place;  ///< twice the position, plus one for the reverse strand
    std::uint32_t phase_set;
    std::uint8_t haplotype;
    std::uint8_t likelihood;
  };

  struct TaggedSpan {
    hts_pos_t start;
    hts_pos_t end;
    std::uint32_t phase_set;
  };

  std::int64_t leading_set(hts_pos_t position) const;
  void emit_before(hts_pos_t limit);

  bool strands_apart_;
  bio::CallPlacer placer_;
  std::function<void(const Site&)> emit_;
  std::vector<Call> calls_;
  std::vector<TaggedSpan> spans_;
  hts_pos_t emitted_to_ = 0;
};

}  // namespace ccsflow::ccsmeth
